//! Reads a prompt: what it asks for, and which of its words are the person's own.

use schema::{Author, EventKind};

use super::facts::{Asks, Evidence, Fact, Facts, Form, LIKELY};
use super::offers::Offer;
use super::prose::{self, Feature, Features, Prose};
use super::statements::person::{self, Setting};
use super::statements::{Quote, agent};
use super::{QUOTE, Seen};
use crate::base::text;

/// Sizes in bytes. Up to `SHORT`, a prompt can be a bare answer to the agent's question. Above `TYPED`, some of it
/// might be pasted. Above `LONG`, one that opens a session is a `Setting::Brief`. Above `PASTED`, it is mostly pasted.
const SHORT: usize = 120;
const TYPED: usize = 300;
const LONG: usize = 700;
const PASTED: usize = 1500;

/// With more list items than this, a long prompt counts as a prepared brief.
const MOST_BULLETS: usize = 6;

/// The longest description of a task that is taken for typed.
const LONGEST_TASK: usize = 4000;

/// Notes the prompt, and returns its request and the person's statements in it. `offer` is of the reply before it.
pub fn read(seen: &Seen, is_first: bool, offer: Option<&Offer>, facts: &mut Facts) -> (String, Vec<Fact>) {
    let text = seen.message.text.trim();
    let (typed, pasted) = split(text);
    let own = Prose::read(typed);
    let (mut request, features) = own.opening().unwrap_or_default();
    let is_plan = !pasted.is_empty() && features.has(Feature::Task) && features.has(Feature::NamesPlan);
    if is_plan || request.is_empty() {
        request = Prose::read(&pasted[..pasted.floor_char_boundary(PASTED)]).title();
    }
    let asks = if is_plan { Asks::Task } else { asks(&request, features) };
    facts.add(seen.position, seen.fact(Evidence::Prompt(asks), Author::Person, &request));
    // A pasted log or page decides nothing. A plan that the person asks to have carried out does, in an agent's words.
    for quote in is_plan.then(|| agent::of_plan(&Prose::read(pasted))).into_iter().flatten() {
        facts.add(seen.position, quote.into_fact(seen, Author::Agent));
    }

    let answered = offer.filter(|_| text.len() <= SHORT);
    if let Some(offer) = answered
        && let Some((chosen, is_option)) = offer.chosen_by(text, features.has(Feature::Assent))
    {
        let quote =
            Quote::new(chosen, EventKind::Decision, if is_option { person::PICKED } else { LIKELY }, Form::Picked);
        return (chosen.to_owned(), vec![Fact { message: offer.message, ..quote.into_fact(seen, Author::Person) }]);
    }
    let is_own = |sentence: &prose::Sentence| offer.is_none_or(|offer| !offer.holds(sentence.text));
    // The list under a question holds suppositions or options, and no rulings.
    let is_meant = |sentence: &prose::Sentence| asks != Asks::Answer || !sentence.features.has(Feature::Bullet);
    let sentences: Vec<_> = own.sentences().filter(is_own).filter(is_meant).collect();
    let prose_size: usize = sentences
        .iter()
        .filter(|it| !it.features.has_any(&[Feature::Code, Feature::Pasted]))
        .map(|it| it.text.len())
        .sum();
    let is_composed = is_first || sentences.iter().filter(|it| it.features.has(Feature::Bullet)).count() > MOST_BULLETS;
    let introduces_paste =
        !pasted.is_empty() && own.sentences().next().is_some_and(|it| it.features.has(Feature::LeadIn));
    let is_brief = introduces_paste || prose_size > if is_composed { LONG } else { PASTED };
    let fact = |mut quote: Quote| {
        let is_answer = features.has(Feature::Assent) && text.len() <= SHORT / 3;
        quote.detail.question = answered.filter(|_| is_answer).and_then(|offer| offer.question.clone());
        quote.into_fact(seen, Author::Person)
    };
    let setting = match text.len() {
        _ if is_brief => Setting::Brief,
        0..=TYPED => Setting::Prompt,
        _ => Setting::LongPrompt,
    };
    (text::clip(&request, QUOTE), person::read(&sentences, setting).into_iter().map(fact).collect())
}

/// What the person typed, and what they pasted after it.
pub fn split(text: &str) -> (&str, &str) {
    let has_headings = text.starts_with("# ") || text.contains("\n# ") || text.contains("\n## ");
    let assigns_role = text.starts_with("You are ") && text.len() > SHORT;
    if text.starts_with('#') && has_headings || assigns_role {
        return ("", text);
    }
    if text.len() <= PASTED && !has_headings {
        return (text, "");
    }
    let first_break = ["\n\n", "\n\r\n", "\n\\\n", "\n#"].iter().filter_map(|mark| text.find(mark)).min();
    let states_task = |lead: &str| {
        !lead.trim_end().ends_with(':') && Prose::read(lead).opening().is_some_and(|(_, it)| it.has(Feature::Task))
    };
    match first_break.filter(|end| *end <= PASTED).or_else(|| text.find('\n')) {
        Some(end) if end > PASTED => ("", text),
        Some(end) if !has_headings && text.len() <= LONGEST_TASK && states_task(&text[..end]) => (text, ""),
        Some(end) => text.split_at(end),
        None => (text, ""),
    }
}

fn asks(request: &str, features: Features) -> Asks {
    let size = prose::size(request);
    let orders_fix = ["fix", "address", "resolve", "apply", "修复", "修正", "수정"];
    if features.has(Feature::Resume) && size < SHORT {
        Asks::Continuation
    } else if features.has(Feature::Undo) && size < SHORT && !features.has_any(&[Feature::Wonders, Feature::Forbid]) {
        Asks::Undo
    } else if features.has(Feature::Chore)
        && size < SHORT / 2
        && !features.has_any(&[Feature::Inquire, Feature::Defect, Feature::Wonders])
    {
        Asks::Chore
    } else if features.has(Feature::Task) && !features.has(Feature::Wonders) {
        let fixes =
            features.has(Feature::NamesFindings) && orders_fix.iter().any(|it| request.to_lowercase().contains(it));
        if fixes { Asks::Fixes } else { Asks::Task }
    } else if features.has_any(&[Feature::Wonders, Feature::Inquire, Feature::Question]) {
        Asks::Answer
    } else if size < 8 || (features.has_any(&[Feature::Assent, Feature::Courtesy]) && size < SHORT / 3) {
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
            ("Please address those findings", Asks::Fixes),
            ("How do I add a route?", Asks::Answer),
            ("review this branch", Asks::Answer),
            ("这个函数是做什么的？", Asks::Answer),
            ("hm, please undo that", Asks::Undo),
            ("ok, commit and push", Asks::Chore),
            ("Continue the OAuth work from yesterday.", Asks::Continuation),
            ("thanks!", Asks::Nothing),
            ("The totals are a cent off on large carts", Asks::Unclear),
        ] {
            let (request, features) = Prose::read(prompt).opening().unwrap();
            assert_eq!(asks(&request, features), wanted, "{prompt}");
        }
    }
}
