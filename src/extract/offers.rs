//! What a bare "yes" or "2" means: the proposal, or the option, that the agent's last message held.

use serde::{Deserialize, Serialize};

use super::QUOTE;
use super::prose::{Prose, Sign, Signs};
use crate::text;

/// How many options of a list are remembered.
const MOST_OPTIONS: usize = 9;

/// The words that a bare choice may be wrapped in.
const FILLERS: &str = "yes yeah yep yup ok okay sure please lets let s us do go with for use try take pick option \
                       approach number the then ahead that it this sounds good thanks i d like prefer sí sim oui ja \
                       да 好 好的 可以 はい 네 opción opção вариант";

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub message: i64,
    /// The question with which the message closed.
    pub question: Option<String>,
    /// What a plain yes agrees to, unless that is only a chore or a look at something.
    proposal: Option<String>,
    /// By their digit or letter, in lower case.
    options: Vec<(char, String)>,
}

impl Offer {
    pub fn of(prose: &Prose, message: i64) -> Option<Self> {
        let closing = prose.closing().find(|(_, signs)| signs.has_any(&[Sign::Question, Sign::Offer]));
        let settles_something = |(text, signs): &(&str, Signs)| {
            signs.has(Sign::Offer) && !signs.has_any(&[Sign::Chore, Sign::Inquire]) && !text.contains(" or ")
        };
        let mut options = Vec::<(char, String)>::new();
        for (label, option) in prose.options() {
            if matches!(label, '1' | 'a') {
                options.clear();
            }
            if options.len() < MOST_OPTIONS {
                options.push((label, text::clip(option, QUOTE)));
            }
        }
        let clipped = |(text, _): (&str, Signs)| text::clip(text, QUOTE);
        let (question, proposal) = (closing.map(clipped), closing.filter(settles_something).map(clipped));
        (question.is_some() || !options.is_empty()).then_some(Self { message, question, proposal, options })
    }

    /// What the reply chose, if it does nothing but choose. The flag tells an option from a proposal.
    pub fn chosen_by(&self, reply: &str, assents: bool) -> Option<(&str, bool)> {
        let reply = reply.to_lowercase();
        let words = reply.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut rest = words.filter(|word| !FILLERS.split_whitespace().any(|filler| filler == *word));
        match (rest.next(), rest.next()) {
            (None, _) if assents => Some((self.proposal.as_deref()?, false)),
            (Some(word), None) => {
                let (_, option) = self.options.iter().find(|(label, _)| word.chars().eq([*label]))?;
                Some((option, true))
            }
            _ => None,
        }
    }
}
