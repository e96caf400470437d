//! What Ctrl-C and a request to terminate do. A process can set its handler only once, so that one calls the latest
//! action given here.

use std::sync::{Mutex, Once, PoisonError};

/// The exit status by which shells know that Ctrl-C ended a program.
pub const INTERRUPTED: i32 = 130;

static ACTION: Mutex<fn()> = Mutex::new(exit);

pub fn on_interrupt(action: fn()) {
    static HANDLER: Once = Once::new();
    let latest = || ACTION.lock().unwrap_or_else(PoisonError::into_inner);
    *latest() = action;
    // Without a handler the signal ends the process, as it would have before.
    HANDLER.call_once(|| drop(ctrlc::set_handler(move || latest()())));
}

pub fn exit() {
    std::process::exit(INTERRUPTED);
}
