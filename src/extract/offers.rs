//! What is remembered of the agent's last reply, to understand the person's answer: what a bare "yes" or "2" picks,
//! and which sentences are only pasted back.

use serde::{Deserialize, Serialize};

use super::QUOTE;
use super::prose::{Feature, Prose, Sentence};
use crate::base::{ids, text};

/// How many options of a list are remembered.
const MOST_OPTIONS: usize = 9;

/// How many sentences of a reply are remembered.
const MOST_SENTENCES: usize = 200;
/// By how many of its first words a sentence is recognized.
const FIRST_WORDS: usize = 5;

/// The words that a bare choice may be wrapped in.
const FILLERS: &str = "yes yeah yep yup ok okay sure please lets let s us do go with for use try take pick option \
                       approach number the then ahead that it this sounds good thanks i d like prefer can you just \
                       sí sim oui ja да 好 好的 可以 はい 네 opción opção вариант";

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub message: schema::MessageId,
    /// The question with which the reply closed.
    pub question: Option<String>,
    /// The closing question, if a yes to it is a decision ("Switch to X?") and not just a go-ahead ("Shall I commit?").
    proposal: Option<String>,
    /// The options of the reply's last list, each with its digit or lower-case letter.
    options: Vec<(char, String)>,
    /// Hashes of how the reply's sentences begin.
    sentences: Vec<u32>,
}

impl Offer {
    pub fn of(prose: &Prose, message: schema::MessageId) -> Self {
        use Feature::*;
        let closing = prose.closing().find(|sentence| sentence.features.has_any(&[Question, Offer]));
        let is_choice = |Sentence { text, features, .. }: &Sentence| {
            features.has_any(&[Contrast, Replace, Remove, Keep])
                // Not an offer to commit or to look into something, nor too short to name a choice.
                && !features.has_any(&[Chore, Inquire, Short, Tiny])
                && !text.contains(" or ")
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
        let clipped = |sentence: Sentence| text::clip(sentence.text, QUOTE);
        let sentences =
            prose.sentences().filter_map(|sentence| beginning(sentence.text)).take(MOST_SENTENCES).collect();
        let (question, proposal) = (closing.map(clipped), closing.filter(is_choice).map(clipped));
        Self { message, question, proposal, options, sentences }
    }

    /// What the answer chose, if it does nothing but choose. The flag returned is true for an option of a list, and
    /// false for the proposal. `assents` says that the answer reads as a yes.
    pub fn chosen_by(&self, answer: &str, assents: bool) -> Option<(&str, bool)> {
        let answer = answer.to_lowercase();
        let words = answer.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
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

    /// Whether a sentence begins as one of the reply's does, perhaps after a few words such as "let's do".
    pub fn holds(&self, sentence: &str) -> bool {
        let starts = crate::base::words::spans(sentence).take(FIRST_WORDS).map(|word| &sentence[word.start..]);
        starts.filter_map(beginning).any(|hash| self.sentences.contains(&hash))
    }
}

/// Text copied from a terminal has lost its Markdown, so only letters and digits count.
fn beginning(sentence: &str) -> Option<u32> {
    let words = crate::base::words::spans(sentence).map(|span| &sentence[span]);
    let words: Vec<_> = words.take(FIRST_WORDS).collect();
    (words.len() == FIRST_WORDS).then(|| ids::hash(&words) as u32)
}
