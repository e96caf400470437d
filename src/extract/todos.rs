//! Follows the agent's todo list, and notes each item that appears or is finished.

use schema::{Action, Author, Todo, TodoState};
use serde::{Deserialize, Serialize};

use super::facts::{Evidence, Facts};
use super::{QUOTE, Seen};
use crate::base::text;

/// How many items of a list are followed.
const LONGEST_LIST: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TodoList(Vec<Todo>);

impl TodoList {
    pub fn observe(&mut self, seen: &Seen, facts: &mut Facts) {
        for action in &seen.message.actions {
            let (Action::SetTodos(todos) | Action::MergeTodos(todos)) = action else { continue };
            let mut note = |text: &str, state| {
                facts.add(seen.position, seen.fact(Evidence::Todo(state), Author::Agent, text));
            };
            let tidy = |todo: &Todo| Todo { text: text::clip(&text::one_line(&todo.text), QUOTE), ..todo.clone() };
            let todos: Vec<_> = todos.iter().take(LONGEST_LIST).map(tidy).collect();
            let replaces = matches!(action, Action::SetTodos(_));
            if replaces {
                let dropped = self.0.extract_if(.., |old| todos.iter().all(|new| new.text != old.text));
                dropped.filter(|old| is_open(old.state)).for_each(|old| note(&old.text, TodoState::Cancelled));
            }
            todos.into_iter().for_each(|todo| self.update(todo, !replaces, &mut note));
        }
    }

    fn update(&mut self, mut todo: Todo, by_id: bool, note: &mut impl FnMut(&str, TodoState)) {
        let is_same = |old: &Todo| if by_id && todo.id.is_some() { old.id == todo.id } else { old.text == todo.text };
        let mut old = self.0.iter().position(is_same).map(|index| self.0.remove(index));
        if let Some(old) = old.as_ref().filter(|_| todo.text.is_empty()) {
            todo.text.clone_from(&old.text);
        }
        if todo.text.is_empty() {
            return;
        }
        if let Some(reworded) = old.take_if(|old| old.text != todo.text).filter(|old| is_open(old.state)) {
            note(&reworded.text, TodoState::Cancelled);
        }
        let before = old.map(|old| old.state);
        if before.is_none_or(|before| !is_open(before) && is_open(todo.state)) {
            note(&todo.text, TodoState::Pending);
        }
        let is_unblocked = before == Some(TodoState::Blocked) && is_open(todo.state);
        match todo.state {
            state if before == Some(state) => {}
            TodoState::Pending | TodoState::InProgress if is_unblocked => note(&todo.text, TodoState::InProgress),
            TodoState::Pending | TodoState::InProgress => {}
            state => note(&todo.text, state),
        }
        if self.0.len() == LONGEST_LIST {
            self.0.remove(0);
        }
        self.0.push(todo);
    }
}

fn is_open(state: TodoState) -> bool {
    !matches!(state, TodoState::Done | TodoState::Cancelled)
}
