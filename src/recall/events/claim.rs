//! What a decision chose, what it turned down and why, so that two decisions can be seen to disagree.

use crate::extract::terms::Terms;

/// Phrases after which comes what was chosen, what was turned down, what for, and why.
const CHOOSES: &str = "use|using|uses|used|chose|choose|go with|going with|went with|decided on|settled on|switch to|\
                       switching to|switched to|move to|back to|adopt|keep|keeping|stick with|sticking with|prefer";
const REJECTS: &str = "instead of|rather than|in place of|as opposed to|, not|don't use|do not use|dont use|never use|\
                       stop using|no longer use|not use|not using|won't use|drop|dropping|dropped|get rid of|abandon";
const REMOVES: &str = "remove|removed|delete|deleted|revert|reverted|drop|dropped|get rid of|take out";
const PURPOSES: &str = "for|as";
const REASONS: &str = "because|since|so that|given that";

/// Phrases that say whether and when a rule holds, but not what it is about.
const WHEN: &str = "always|never|don't|dont|no longer|stop|from now on|from here on|going forward|in the future|\
                    in future|anymore|any more";

/// `A … B` turns down what follows A and chooses what follows B.
const EXCHANGES: &[(&str, &str)] = &[
    ("replace", "with"),
    ("replaced", "with"),
    ("replacing", "with"),
    ("switch from", "to"),
    ("switched from", "to"),
    ("switching from", "to"),
    ("move from", "to"),
    ("migrate from", "to"),
];

/// A name ends before one of these words, or at punctuation.
const ENDS_NAME: &str = "for|as|in|on|to|with|and|but|so|because|since|instead|rather|which|that|when|here|now|anymore|\
                         after|from|going|—|-";
const LONGEST_NAME: usize = 6;

/// The parts of a decision's text. A name that it lacks is empty.
pub struct Wording {
    pub rejected: Option<String>,
    pub reason: Option<String>,
    chosen: String,
    removed: String,
    purpose: String,
}

#[derive(Clone, Default)]
pub struct Claim {
    pub names_rejected: bool,
    chooses: Terms,
    rejects: Terms,
    removes: Terms,
    purpose: Terms,
    all: Terms,
    forbids: bool,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        // ASCII lower case keeps the length, so that an offset in `lower` is also one in `text`.
        let lower = text.to_ascii_lowercase();
        let after = |phrases: &str, from: usize| {
            phrases
                .split('|')
                .filter_map(|phrase| find(&lower, phrase, from))
                .min_by_key(|(start, end)| (*start, usize::MAX - end))
        };
        let exchange = EXCHANGES.iter().find_map(|(old, new)| {
            let old = after(old, 0)?.1;
            Some((old, after(new, old)?.1))
        });
        let rejected = after(REJECTS, 0).map(|(_, end)| end).or(exchange.map(|(old, _)| old));
        let chosen = after(CHOOSES, 0).map(|(_, end)| end);
        // In "don't use", the verb of choosing is part of the refusal.
        let chosen = match chosen {
            Some(end) if chosen == rejected => after(CHOOSES, end).map(|(_, end)| end),
            _ => chosen,
        };
        let chosen = exchange.map(|(_, new)| new).or(chosen);
        let name_at = |start: Option<usize>| start.map(|start| name(&text[start..])).unwrap_or_default();
        let purpose = after(PURPOSES, chosen.or(rejected).unwrap_or(text.len())).map(|(_, end)| end);
        let reason = after(REASONS, 0).and_then(|(_, end)| text[end..].split(". ").next());
        let filled = |part: &str| Some(part.trim().trim_end_matches('.').to_owned()).filter(|part| !part.is_empty());
        Self {
            rejected: filled(&name_at(rejected)),
            reason: reason.and_then(filled),
            chosen: name_at(chosen),
            removed: name_at(after(REMOVES, 0).map(|(_, end)| end)),
            purpose: name_at(purpose),
        }
    }
}

impl Claim {
    pub fn of(text: &str) -> Self {
        let (Wording { rejected, chosen, removed, purpose, .. }, lower) =
            (Wording::of(text), text.to_ascii_lowercase());
        let negations = ["never", "don't", "dont", "do not", "no longer", "stop", "not"];
        let times = WHEN.split('|').filter(|phrase| lower.contains(phrase));
        Self {
            names_rejected: rejected.is_some(),
            chooses: Terms::of(&chosen),
            rejects: Terms::of(&rejected.unwrap_or_default()),
            removes: Terms::of(&removed),
            purpose: Terms::of(&purpose),
            all: Terms::of(&times.fold(lower.clone(), |text, phrase| text.replace(phrase, ""))),
            forbids: negations.iter().any(|negation| find(&lower, negation, 0).is_some()),
        }
    }

    /// Whether this explicitly turns down what `earlier` chose, or the other way round.
    pub fn turns_down(&self, earlier: &Self) -> bool {
        let same_matter =
            || self.purpose.is_empty() || earlier.purpose.is_empty() || self.purpose.shared(&earlier.purpose) > 0;
        let rejects = |one: &Self, other: &Self| {
            is_same_name(&one.rejects, &other.chooses) && !is_same_name(&one.chooses, &other.chooses)
        };
        (rejects(self, earlier) || rejects(earlier, self)) && same_matter()
    }

    /// Whether this turns `earlier` down, or is its negation.
    pub fn reverses(&self, earlier: &Self) -> bool {
        let is_negation =
            self.forbids != earlier.forbids && self.all.len() > 1 && self.all.iter().eq(earlier.all.iter());
        is_negation || self.turns_down(earlier)
    }

    /// Whether this removes, by a name of several words, something that `earlier` speaks of as being there.
    pub fn removes_subject_of(&self, earlier: &Self) -> bool {
        self.removes.len() > 1 && self.removes.is_within(&earlier.all) && earlier.removes.is_empty() && !earlier.forbids
    }

    /// Whether both cannot hold: one reverses the other, or they choose different things for one purpose.
    pub fn disagrees_with(&self, other: &Self) -> bool {
        let both_choose = !self.chooses.is_empty() && !other.chooses.is_empty();
        self.reverses(other)
            || both_choose && self.purpose.is_same_as(&other.purpose) && self.chooses.shared(&other.chooses) == 0
    }
}

/// Where the phrase first stands as whole words, from `from` on.
fn find(text: &str, phrase: &str, from: usize) -> Option<(usize, usize)> {
    // Most phrases are absent, which `contains` tells without building a searcher.
    if !text[from..].contains(phrase) {
        return None;
    }
    let places = text[from..].match_indices(phrase).map(|(start, _)| (from + start, from + start + phrase.len()));
    places.into_iter().find(|(start, end)| {
        (phrase.starts_with(',') || !text[..*start].ends_with(char::is_alphanumeric)) && text[*end..].starts_with(' ')
    })
}

/// The few words with which `text` begins, as far as they name one thing.
fn name(text: &str) -> String {
    let mut words = Vec::new();
    for word in text.split_whitespace().take(LONGEST_NAME) {
        let bare = word.trim_end_matches([',', '.', ';', ':', '!', '?']);
        if word.starts_with('(') || ENDS_NAME.split('|').any(|end| end.eq_ignore_ascii_case(bare)) {
            break;
        }
        words.push(bare);
        if bare.len() < word.len() {
            break;
        }
    }
    words.join(" ")
}

fn is_same_name(a: &Terms, b: &Terms) -> bool {
    let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
    shorter.is_within(longer) && shorter.len() * 2 >= longer.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_and_the_rejected_option_are_found() {
        let claim =
            Wording::of("I decided to use PKCE rather than the implicit flow, because that exposes tokens. Next.");
        assert_eq!(
            (claim.rejected.as_deref(), claim.reason.as_deref()),
            (Some("the implicit flow"), Some("that exposes tokens"))
        );
    }

    #[test]
    fn reversals_are_told_from_decisions_that_share_words() {
        for (earlier, later, reverses) in [
            ("Let's use Redis for the cache.", "Use SQLite instead of Redis.", true),
            ("We'll go with Redis.", "Switch from Redis to SQLite.", true),
            ("I chose Redis rather than SQLite.", "No, use SQLite.", true),
            ("Keep the retry loop.", "Drop the retry loop, it hides errors.", true),
            ("Always squash commits before merging.", "Never squash commits before merging.", true),
            ("Always store prices as floats.", "From now on never store prices as floats.", true),
            ("Use Redis.", "Don't use Redis, use files.", true),
            ("Use Redis for the cache.", "Use files instead of Redis for the job queue.", false),
            ("Use SQLite instead of Redis.", "I'm keeping SQLite rather than Redis.", false),
            ("Use the Redis client's pipeline mode.", "Use JSON instead of YAML.", false),
        ] {
            assert_eq!(Claim::of(later).reverses(&Claim::of(earlier)), reverses, "{earlier} / {later}");
        }
    }

    #[test]
    fn two_choices_for_one_purpose_disagree() {
        let redis = Claim::of("Use Redis for the cache.");
        assert!(redis.disagrees_with(&Claim::of("I chose Memcached for the cache.")));
        assert!(!redis.disagrees_with(&Claim::of("Use Postgres for the orders.")));
    }
}
