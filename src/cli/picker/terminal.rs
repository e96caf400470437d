//! Takes over the terminal, and gives it back after a choice, an error, a panic or a signal.

use ratatui::DefaultTerminal;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;

use crate::base::error::Result;
use crate::base::interrupt;

pub struct Screen {
    pub terminal: DefaultTerminal,
}

impl Screen {
    pub fn enter() -> Result<Self> {
        interrupt::on_interrupt(|| {
            restore();
            interrupt::exit();
        });
        let terminal = ratatui::try_init().inspect_err(|_| restore())?;
        // A pasted line break must not count as Enter. Windows' old console lacks this mode, and works without it.
        let _ = execute!(std::io::stdout(), EnableBracketedPaste);
        Ok(Self { terminal })
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
        interrupt::on_interrupt(interrupt::exit);
    }
}

/// Errors are ignored, because they mean that the terminal is gone.
fn restore() {
    let _ = execute!(std::io::stdout(), DisableBracketedPaste, Show);
    let _ = ratatui::try_restore();
}
