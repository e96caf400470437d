//! Follows the conversation: where turns begin and end, and what became of the statements made in them.

use schema::{Action, Author, EventKind, Kind};
use serde::{Deserialize, Serialize};

use super::facts::{Evidence, Fact, FactKey, Facts, Form, LIKELY, Score};
use super::offers::Offer;
use super::prose::{Feature, Features, Prose};
use super::statements::person::{self, Setting};
use super::statements::{Quote, agent, report};
use super::{Seen, is_document, is_plan_file, prompts};

/// A reply that opens with one of these does not claim that its work is done.
const DOUBTS: &[Feature] =
    &[Feature::Remaining, Feature::Unverified, Feature::Hedge, Feature::Question, Feature::Still];

/// After edits, a reply that opens with one of these claims that its work is done.
const SUCCESS: &[Feature] = &[Feature::Changed, Feature::NowBehaves, Feature::Verified];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Turns {
    has_begun: bool,
    /// Whether this turn has called a tool.
    worked: bool,
    /// Whether files were changed since the last closing reply.
    edited: bool,
    /// What the last prompt asks for.
    request: String,
    /// The person's latest statements, until the agent acts on them.
    instructions: Vec<(FactKey, Fact)>,
    /// Whether the agent has yet to answer `instructions` in words.
    awaits_reply: bool,
    /// The agent's last message, which ends its turn unless a tool call follows.
    reply: Option<Reply>,
    /// The `Step` fact, which the next reply or prompt withdraws.
    step: Option<FactKey>,
    offer: Option<Offer>,
    /// A plan that awaits the person's verdict: its call, and its facts.
    plan: Option<(String, Vec<FactKey>)>,
    /// The facts of a plan that was stopped without a word. Tools log one that is carried to a fresh session in the
    /// same way, so it stands unless this session goes on.
    stopped_plan: Vec<FactKey>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Reply {
    /// The fact of the turn's end, and the step that it becomes if the turn goes on.
    ending: (FactKey, Option<Fact>),
    /// If the turn goes on: the statements that are withdrawn, and those that stay as narration.
    statements: Vec<FactKey>,
    narration: Vec<(FactKey, Fact)>,
    /// Whether this reply, or one just before it, has the report of the turn's edits.
    is_reported: bool,
}

impl Turns {
    pub fn observe(&mut self, seen: &Seen, facts: &mut Facts) {
        let is_plan = seen.message.actions.contains(&Action::Plan);
        if matches!(seen.message.kind, Kind::User | Kind::ToolCall) {
            self.stopped_plan.drain(..).for_each(|key| facts.withdraw(key));
        }
        match seen.message.kind {
            Kind::User => self.prompt(seen, facts),
            Kind::Assistant => self.reply(seen, is_plan, facts),
            Kind::ToolCall => self.call(seen, is_plan, facts),
            Kind::ToolResult => self.result(seen, facts),
            Kind::Summary | Kind::Reasoning | Kind::Injected => {}
        }
        let edited = seen.message.actions.iter().find_map(|action| match action {
            Action::Edit { path, .. } if !is_plan_file(path) => Some(path),
            _ => None,
        });
        if let Some(path) = edited {
            self.rescore_instructions(if is_document(path) { person::REWORDED } else { person::OBEYED }, facts);
            self.instructions.clear();
            self.edited = true;
        }
    }

    fn prompt(&mut self, seen: &Seen, facts: &mut Facts) {
        self.step.take().into_iter().for_each(|step| facts.withdraw(step));
        let (request, statements) = prompts::read(seen, !self.has_begun, self.offer.take().as_ref(), facts);
        if Prose::read(&request).sentences().any(|it| it.features.has(Feature::Disowns)) {
            self.instructions.drain(..).for_each(|(key, _)| facts.withdraw(key));
        }
        self.edited &= self.reply.is_none();
        (self.has_begun, self.worked, self.reply, self.request) = (true, false, None, request);
        self.instruct(statements, seen, facts);
    }

    fn instruct(&mut self, statements: Vec<Fact>, seen: &Seen, facts: &mut Facts) {
        self.instructions = statements.into_iter().map(|fact| (facts.add(seen.position, fact.clone()), fact)).collect();
        self.awaits_reply = true;
    }

    /// Only a decision can lose points. A rule or a TODO stays one.
    fn rescore_instructions(&mut self, points: Score, facts: &mut Facts) {
        for (key, fact) in &mut self.instructions {
            if let Evidence::Statement(statement) = &mut fact.evidence
                && (points > 0 || statement.kind == EventKind::Decision)
            {
                statement.score += points;
                facts.amend(*key, fact.clone());
            }
        }
    }

    fn reply(&mut self, seen: &Seen, is_plan: bool, facts: &mut Facts) {
        let prose = Prose::read(&seen.message.text);
        let Some((opening, features)) = prose.report() else { return };
        if std::mem::take(&mut self.awaits_reply) && features.has(Feature::Concedes) {
            self.rescore_instructions(person::CONCEDED, facts);
        }
        self.step.take().into_iter().for_each(|step| facts.withdraw(step));
        if is_plan {
            note_plan(&prose, seen, facts);
        }
        let quotes = if is_plan { Vec::new() } else { agent::of_reply(&prose) };
        let (kept, mut statements, mut narration) = (agent::kept_as_narration(&quotes), Vec::new(), Vec::new());
        for (index, quote) in quotes.into_iter().enumerate() {
            let (mut statement, fact) = (quote.statement, quote.into_fact(seen, Author::Agent));
            let key = facts.add(seen.position, fact.clone());
            if kept.contains(&index) {
                statement.form = Form::Narration;
                narration.push((key, Fact { evidence: Evidence::Statement(statement), ..fact }));
            } else {
                statements.push(key);
            }
        }
        // An earlier reply has reported the edits, unless a tool call followed it.
        let is_reported = is_plan || self.reply.as_ref().is_some_and(|earlier| earlier.is_reported);
        let report = if is_reported { None } else { self.report(&prose, features) };
        let claims_done = self.claims_done(features);
        let summary = report.as_ref().filter(|report| claims_done && report.statement.score >= LIKELY);
        let summary = summary.map_or(opening, |report| report::with_verdict(&prose, &report.text));
        let ending = seen.fact(Evidence::Reply { worked: self.worked, claims_done }, Author::Agent, &summary);
        let is_reported = is_reported || report.is_some();
        statements.extend(report.map(|report| facts.add(seen.position, report.into_fact(seen, Author::Agent))));
        let step = prose.announced_step().map(|step| seen.fact(Evidence::Step, Author::Agent, step));
        self.reply =
            Some(Reply { ending: (facts.add(seen.position, ending), step), statements, narration, is_reported });
        self.offer = Some(Offer::of(&prose, seen.id));
    }

    /// `opening` are the features of how the reply begins.
    fn report(&self, reply: &Prose, opening: Features) -> Option<Quote> {
        // A shell command can change files too, which only the reply tells.
        let opens_with_deed = reply.sentences().take(2).any(|it| it.features.has(Feature::Changed));
        let tells_change = self.worked && opens_with_deed && !opening.has_any(&[Feature::Routine, Feature::Severity]);
        (self.edited || tells_change).then(|| report::of_reply(reply, &self.request)).flatten()
    }

    fn claims_done(&self, opening: Features) -> bool {
        let has_doubts = opening.has_any(DOUBTS) || opening.has(Feature::Forbid) && !opening.has(Feature::Changed);
        !has_doubts && (opening.has(Feature::Did) || self.edited && opening.has_any(SUCCESS))
    }

    fn call(&mut self, seen: &Seen, is_plan: bool, facts: &mut Facts) {
        (self.worked, self.offer) = (true, None);
        if let Some(Reply { ending: (key, step), statements, narration, .. }) = self.reply.take() {
            statements.into_iter().for_each(|key| facts.withdraw(key));
            narration.into_iter().for_each(|(key, fact)| facts.amend(key, fact));
            self.step = step.is_some().then_some(key);
            match step {
                Some(step) => facts.amend(key, step),
                None => facts.withdraw(key),
            }
        }
        if is_plan {
            let keys = note_plan(&Prose::read(&seen.message.text), seen, facts);
            self.plan = seen.message.call.clone().map(|call| (call, keys));
        }
    }

    /// Of a tool's result, only what the person typed is read.
    fn result(&mut self, seen: &Seen, facts: &mut Facts) {
        // A prompt typed while a call ran starts a turn that has only the call's result.
        self.worked = true;
        let plan = self.plan.take_if(|(call, _)| Some(&*call) == seen.message.call.as_ref());
        let mut plan = plan.map(|(_, keys)| keys).unwrap_or_default();
        for action in &seen.message.actions {
            match action {
                Action::Answer { question, answer } if !answer.trim().is_empty() => {
                    facts.add(seen.position, person::answer(question, answer).into_fact(seen, Author::Person));
                }
                Action::Rejected(Some(reason)) => {
                    let prose = Prose::read(reason);
                    let quotes = person::read(&prose.sentences().collect::<Vec<_>>(), Setting::Refusal).into_iter();
                    self.instruct(quotes.map(|quote| quote.into_fact(seen, Author::Person)).collect(), seen, facts);
                    plan.drain(..).for_each(|key| facts.withdraw(key));
                }
                Action::Rejected(None) | Action::Failed => self.stopped_plan.append(&mut plan),
                _ => {}
            }
        }
    }
}

/// Adds a plan's title and decisions, and returns their keys.
fn note_plan(plan: &Prose, seen: &Seen, facts: &mut Facts) -> Vec<FactKey> {
    let decisions = agent::of_plan(plan).into_iter().map(|quote| quote.into_fact(seen, Author::Agent));
    let title = seen.fact(Evidence::Plan, Author::Agent, &plan.title());
    [title].into_iter().chain(decisions).map(|fact| facts.add(seen.position, fact)).collect()
}
