//! Masks all the text of a parsed message.

use std::ops::Deref;

use schema::{Action, ParsedMessage};

use super::{Masked, Masker};

/// A message whose text and actions are masked. Rows and facts are derived from nothing else.
pub struct MaskedMessage(ParsedMessage);

impl MaskedMessage {
    pub fn new(masker: &Masker, mut message: ParsedMessage) -> Self {
        mask(masker, &mut message);
        Self(message)
    }

    /// Lets `split` cut out part of the message as a separate message. `split` must add no text, which would be
    /// unmasked.
    pub fn split_off(
        &mut self,
        split: impl FnOnce(&mut ParsedMessage) -> Option<ParsedMessage>,
    ) -> Option<ParsedMessage> {
        split(&mut self.0)
    }

    pub fn into_text(self) -> Masked {
        Masked(self.0.text)
    }
}

impl Deref for MaskedMessage {
    type Target = ParsedMessage;

    fn deref(&self) -> &ParsedMessage {
        &self.0
    }
}

fn mask(masker: &Masker, message: &mut ParsedMessage) {
    masker.mask_in_place(&mut message.text);
    for action in &mut message.actions {
        match action {
            Action::Run(text)
            | Action::Rejected(Some(text))
            | Action::Edit { path: text, .. }
            | Action::Artifact(text) => {
                masker.mask_in_place(text);
            }
            Action::SetTodos(todos) | Action::MergeTodos(todos) => {
                todos.iter_mut().for_each(|todo| masker.mask_in_place(&mut todo.text))
            }
            Action::Answer { question, answer } => {
                [question, answer].into_iter().for_each(|text| masker.mask_in_place(text))
            }
            Action::Running(_)
            | Action::Poll(_)
            | Action::Exit(_)
            | Action::Plan
            | Action::Ask
            | Action::Failed
            | Action::Rejected(None) => {}
        }
    }
}
