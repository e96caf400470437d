//! Follows the conversation: where turns begin and end, and whose words a text holds.

use schema::{Action, Author, Kind};
use serde::{Deserialize, Serialize};

use super::facts::{Evidence, Fact, FactKey, Facts};
use super::offers::Offer;
use super::prose::{Prose, Sign, Signs};
use super::shortlist::Shortlist;
use super::{QUOTE, Seen, prompts};
use crate::text;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Turns {
    shortlist: Shortlist,
    /// Whether the person has spoken and the agent has not yet answered in words.
    awaits_reply: bool,
    worked: bool,
    /// The agent's last message, which ends its turn unless a tool call follows, and the step that it would then be.
    reply: Option<(FactKey, Option<Fact>)>,
    step: Option<FactKey>,
    offer: Option<Offer>,
    /// A plan that awaits the person's verdict: its call, and the fact that holds its title.
    plan: Option<(String, FactKey)>,
    /// The title of a plan that was stopped without a word. Tools log one that is carried to a fresh session in the
    /// same way, so it stands unless this session goes on.
    stopped_plan: Option<FactKey>,
}

impl Turns {
    pub fn observe(&mut self, seen: &Seen, facts: &mut Facts) {
        let is_plan = seen.entry.actions.contains(&Action::Plan);
        if matches!(seen.entry.kind, Kind::User | Kind::ToolCall) {
            self.stopped_plan.take().into_iter().for_each(|title| self.withdraw_plan(title, facts));
        }
        match seen.entry.kind {
            Kind::User => self.prompt(seen, facts),
            Kind::Assistant => self.reply(seen, is_plan, facts),
            Kind::ToolCall => self.call(seen, is_plan, facts),
            Kind::ToolResult => self.result(seen, facts),
            Kind::Summary => self.keep(&Prose::read(&seen.entry.text, Signs::default()), seen, Author::Agent, facts),
            Kind::Reasoning | Kind::Injected => {}
        }
    }

    fn prompt(&mut self, seen: &Seen, facts: &mut Facts) {
        self.step.take().into_iter().for_each(|step| facts.withdraw(step));
        let setting = Signs::default().with(Sign::FirstPrompt, self.shortlist.turn == 0);
        (self.awaits_reply, self.worked, self.reply) = (true, false, None);
        self.shortlist.turn += 1;
        for (prose, author) in prompts::read(seen, setting, self.offer.take(), facts) {
            self.keep(&prose, seen, author, facts);
        }
    }

    fn reply(&mut self, seen: &Seen, is_plan: bool, facts: &mut Facts) {
        let restates = std::mem::take(&mut self.awaits_reply) && self.shortlist.turn > 1;
        let prose =
            Prose::read(&seen.entry.text, Signs::default().with(Sign::Restates, restates).with(Sign::Plan, is_plan));
        let Some((opening, signs)) = prose.opening() else { return };
        self.step.take().into_iter().for_each(|step| facts.withdraw(step));
        self.keep(&prose, seen, Author::Agent, facts);
        if is_plan {
            facts.add(seen.position, seen.fact(Evidence::Plan, Author::Agent, &prose.title()));
        }
        let doubts = [Sign::Remaining, Sign::Unverified, Sign::Forbid, Sign::Hedge, Sign::Question, Sign::Still];
        let evidence =
            Evidence::Reply { worked: self.worked, claims_done: signs.has(Sign::Did) && !signs.has_any(&doubts) };
        let key = facts.add(seen.position, seen.fact(evidence, Author::Agent, &opening));
        self.reply = Some((key, prose.announced_step().map(|step| seen.fact(Evidence::Step, Author::Agent, step))));
        self.offer = Offer::of(&prose, seen.id);
    }

    fn call(&mut self, seen: &Seen, is_plan: bool, facts: &mut Facts) {
        (self.worked, self.offer) = (true, None);
        if let Some((key, step)) = self.reply.take() {
            match step {
                Some(step) => {
                    facts.amend(key, step);
                    self.step = Some(key);
                }
                None => facts.withdraw(key),
            }
        }
        if is_plan {
            let prose = Prose::read(&seen.entry.text, Sign::Plan.into());
            self.keep(&prose, seen, Author::Agent, facts);
            let title = facts.add(seen.position, seen.fact(Evidence::Plan, Author::Agent, &prose.title()));
            self.plan = seen.entry.call.clone().map(|call| (call, title));
        }
    }

    /// Of a tool's result, only what the person typed is read.
    fn result(&mut self, seen: &Seen, facts: &mut Facts) {
        let plan = self.plan.take_if(|(call, _)| Some(&*call) == seen.entry.call.as_ref());
        for action in &seen.entry.actions {
            let words = match action {
                Action::Answer { question, answer } if !answer.trim().is_empty() => {
                    let question = text::clip(&text::one_line(question), QUOTE / 2);
                    Prose::whole(&format!("{question} → {}", text::one_line(answer)), Sign::Answer.into())
                }
                Action::Rejected(Some(reason)) => Prose::read(reason, Sign::Refusal.into()),
                _ => continue,
            };
            self.keep(&words, seen, Author::Person, facts);
            self.awaits_reply = true;
        }
        let Some((_, title)) = plan else { return };
        for action in &seen.entry.actions {
            match action {
                Action::Rejected(Some(_)) => return self.withdraw_plan(title, facts),
                Action::Rejected(None) | Action::Failed => self.stopped_plan = Some(title),
                _ => {}
            }
        }
    }

    fn withdraw_plan(&mut self, title: FactKey, facts: &mut Facts) {
        self.stopped_plan = None;
        facts.withdraw(title);
        self.shortlist.withdraw(facts, title.0);
    }

    fn keep(&mut self, prose: &Prose, seen: &Seen, author: Author, facts: &mut Facts) {
        for rule in prose.rules().filter(|_| author == Author::Person) {
            facts.add(seen.position, seen.fact(Evidence::Rule, author, rule));
        }
        for (index, sentence) in prose.candidates(author) {
            self.shortlist.offer(facts, seen.position, &sentence, || prose.fact(index, &sentence, seen, author));
        }
    }
}
