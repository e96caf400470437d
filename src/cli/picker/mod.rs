//! A full-screen list of sessions that is searched as one types.

mod draw;
mod preview;
mod state;
mod terminal;

use std::time::Duration;

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
pub use state::{Action, Picker};
use terminal::Screen;
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

use crate::base::error::Result;
use crate::base::text;

/// How many rows Page Up and Page Down scroll the preview.
const PAGE: isize = 10;

pub struct Choice {
    pub action: Action,
    pub session: String,
    /// The best hit's session, which may be a subagent, and its message.
    pub hit: Option<(String, String)>,
}

enum Step {
    Stay,
    Choose(Action),
    Quit,
}

/// `None` if the person leaves without choosing.
pub fn pick(mut picker: Picker) -> Result<Option<Choice>> {
    let mut screen = Screen::enter()?;
    loop {
        // Keys that are already waiting come first, so that fast typing starts one search and not one for each key.
        if !event::poll(Duration::ZERO)? {
            picker.refresh();
            screen.terminal.draw(|frame| draw::draw(frame, &mut picker))?;
        }
        match handle(&mut picker, &event::read()?) {
            Step::Stay => {}
            Step::Quit => return Ok(None),
            Step::Choose(action) => {
                picker.refresh();
                if let Some(row) = picker.selected() {
                    let hit = row.hit.as_ref().map(|hit| (hit.session.clone(), hit.message.clone()));
                    return Ok(Some(Choice { action, session: row.session.id.clone(), hit }));
                }
            }
        }
    }
}

fn handle(picker: &mut Picker, event: &Event) -> Step {
    if let Event::Paste(pasted) = event {
        text::one_line(&text::printable(pasted)).chars().for_each(|c| picker.edit(InputRequest::InsertChar(c)));
    }
    let Event::Key(KeyEvent { code, modifiers, kind: KeyEventKind::Press, .. }) = event else { return Step::Stay };
    match (code, *modifiers == KeyModifiers::CONTROL) {
        (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => return Step::Quit,
        (KeyCode::Enter, _) => return Step::Choose(picker.action),
        (KeyCode::Char('o'), true) => return Step::Choose(Action::Read),
        (KeyCode::Char('r'), true) => return Step::Choose(Action::Resume),
        (KeyCode::Up, _) | (KeyCode::Char('p'), true) => picker.move_by(-1),
        (KeyCode::Down, _) | (KeyCode::Char('n'), true) => picker.move_by(1),
        (KeyCode::PageUp, _) => picker.scroll -= PAGE,
        (KeyCode::PageDown, _) => picker.scroll += PAGE,
        (KeyCode::Tab, _) => picker.toggle_project(),
        (KeyCode::Char('t'), true) => picker.next_tool(),
        (KeyCode::Char('s'), true) => picker.next_period(),
        (KeyCode::Char('g'), true) => picker.toggle_meaning(),
        _ => to_input_request(event).into_iter().for_each(|request| picker.edit(request)),
    }
    Step::Stay
}
