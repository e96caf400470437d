//! Reads a prompt: what it asks for, and which of its words are the person's own.

use schema::Author;

use super::Seen;
use super::facts::{Asks, Evidence, Fact, Facts, Score, Sentence};
use super::offers::Offer;
use super::prose::{self, Prose, Sign, Signs};

/// Sizes in bytes. A short prompt leans on the question before it, and people paste what is very long.
const SHORT: usize = 120;
const LONG: usize = 500;
const PASTED: usize = 1500;

/// The longest description of a task that is taken for typed.
const LONGEST_TASK: usize = 4000;

/// How sure it is that picking an option, or agreeing to a proposal, is a decision.
const PICKED: Score = 15;
const AGREED: Score = -20;

/// Notes the prompt, and returns its prose, each part with whose words it holds.
pub fn read(seen: &Seen, setting: Signs, offer: Option<Offer>, facts: &mut Facts) -> Vec<(Prose, Author)> {
    let text = seen.entry.text.trim();
    let question = offer.as_ref().and_then(|offer| offer.question.clone());
    let (typed, pasted) = split(text);
    let own =
        Prose::read(typed, setting.with(Sign::Asked, question.is_some()).with(Sign::LongPrompt, typed.len() > LONG));
    let (mut request, signs) = own.opening().unwrap_or_default();
    let is_plan = !pasted.is_empty() && signs.has(Sign::Task) && signs.has(Sign::NamesPlan);
    if is_plan || request.is_empty() {
        request = Prose::read(&pasted[..pasted.floor_char_boundary(PASTED)], Signs::default()).title();
    }
    let asks = if is_plan { Asks::Task } else { asks(&request, signs) };
    facts.add(seen.position, seen.fact(Evidence::Prompt(asks), Author::Person, &request));

    let assents = signs.has(Sign::Assent);
    if let Some(offer) = offer.filter(|_| text.len() <= SHORT)
        && let Some((chosen, is_option)) = offer.chosen_by(text, assents)
    {
        let decision = if is_option { PICKED } else { AGREED };
        let (open, discovery, gist) = (prose::NEVER, prose::NEVER, 0..chosen.len());
        let sentence = Sentence { decision, open, discovery, gist, ..Sentence::default() };
        let fact = seen.fact(Evidence::Sentence(sentence), Author::Person, chosen);
        facts.add(seen.position, Fact { message: offer.message, ..fact });
        return Vec::new();
    }
    let own = (own.answering(question.filter(|_| text.len() <= SHORT)), Author::Person);
    // A pasted log or page decides nothing. A plan that the person asks to have carried out does, but it is no rule.
    [own].into_iter().chain(is_plan.then(|| (Prose::read(pasted, Sign::Plan.into()), Author::Agent))).collect()
}

/// What the person typed, and what they pasted after it.
fn split(text: &str) -> (&str, &str) {
    let has_headings = text.starts_with("# ") || text.contains("\n# ") || text.contains("\n## ");
    let assigns_role = text.starts_with("You are ") && text.len() > LONG;
    if text.starts_with('#') && has_headings || assigns_role {
        return ("", text);
    }
    if text.len() <= PASTED && !has_headings {
        return (text, "");
    }
    let first_break = ["\n\n", "\n\r\n", "\n#"].iter().filter_map(|mark| text.find(mark)).min();
    let states_task = |lead: &str| {
        !lead.trim_end().ends_with(':')
            && Prose::read(lead, Signs::default()).opening().is_some_and(|(_, signs)| signs.has(Sign::Task))
    };
    match first_break.or_else(|| text.find('\n')) {
        Some(end) if end > PASTED => ("", text),
        Some(end) if !has_headings && text.len() <= LONGEST_TASK && states_task(&text[..end]) => (text, ""),
        Some(end) => text.split_at(end),
        None => (text, ""),
    }
}

fn asks(request: &str, signs: Signs) -> Asks {
    let size = prose::size(request);
    if signs.has(Sign::Resume) && size < SHORT {
        Asks::Continuation
    } else if signs.has(Sign::Chore) && size < SHORT / 2 && !signs.has_any(&[Sign::Inquire, Sign::Defect]) {
        Asks::Chore
    } else if signs.has(Sign::Task) && !signs.has(Sign::Wonders) {
        Asks::Task
    } else if signs.has_any(&[Sign::Wonders, Sign::Inquire, Sign::Question]) {
        Asks::Answer
    } else if size < 8 || (signs.has_any(&[Sign::Assent, Sign::Courtesy]) && size < SHORT / 3) {
        Asks::Nothing
    } else {
        Asks::Unclear
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_are_told_apart_by_what_they_ask_for() {
        for (prompt, wanted) in [
            ("Implement OAuth login.", Asks::Task),
            ("can you add a dark theme?", Asks::Task),
            ("修复购物车的舍入错误", Asks::Task),
            ("How do I add a route?", Asks::Answer),
            ("review this branch", Asks::Answer),
            ("这个函数是做什么的？", Asks::Answer),
            ("ok, commit and push", Asks::Chore),
            ("Continue the OAuth work from yesterday.", Asks::Continuation),
            ("thanks!", Asks::Nothing),
            ("The totals are a cent off on large carts", Asks::Unclear),
        ] {
            let (request, signs) = Prose::read(prompt, Signs::default()).opening().unwrap();
            assert_eq!(asks(&request, signs), wanted, "{prompt}");
        }
    }
}
