//! What a client's hook is told: a project's context, and whatever has stopped archiving.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use adapters::Adapter;
pub use adapters::client::Start as HookSession;
use adapters::client::{Moment, StartHook};
use serde_json::{Value, json};

use super::{Alert, App, CatchUp, Freshness, Session, open};
use crate::base::error::{Context as _, Result};
use crate::base::files;
use crate::recall::context;
use crate::workflow::resume::supplied;
use crate::workflow::setup::launch;
use crate::workflow::setup::receipt::Receipt;

/// The most alerts in one reply. `doctor` has them all.
const MOST_ALERTS: usize = 2;

/// One run of one client's hook.
#[derive(Clone)]
pub struct HookCall {
    app: App,
    adapter: &'static dyn Adapter,
    moment: Moment,
}

impl HookCall {
    /// `data`, if given, replaces the data folder that the environment names.
    pub fn new(tool: Option<&str>, moment: Option<&str>, data: Option<PathBuf>) -> Result<Self> {
        let adapter = tool.and_then(adapters::by_id).context("the hook names no supported tool")?;
        let moment = [Moment::SessionStart, Moment::TurnEnd].into_iter().find(|known| moment == Some(known.name()));
        let moment = moment.context("the hook names neither session-start nor turn-end")?;
        let mut app = App::from_environment()?;
        app.places.data = data.unwrap_or(app.places.data);
        // A client started from a desktop has none of the shell's variables, so those from `install` fill in.
        app.places.home = Receipt::read(&app.places.data).launch.iter().fold(app.places.home, launch::completed);
        Ok(Self { app, adapter, moment })
    }

    fn start_hook(&self) -> Option<&'static StartHook> {
        self.adapter.client().start_hook.as_ref()
    }

    /// Whether a session is starting in a client that can be given a context.
    pub fn supplies_context(&self) -> bool {
        self.moment == Moment::SessionStart && self.start_hook().is_some()
    }

    /// The session that the client's input describes, or one in the working directory if there is no input. `None` if
    /// the session must get no context: others may be talking in a chat that the owner has not allowed.
    pub fn session(&self, input: Option<&Value>) -> Option<HookSession> {
        let Some(input) = input else {
            return Some(HookSession { folder: std::env::current_dir().ok()?, ..HookSession::default() });
        };
        let is_allowed = |platform: &String| self.app.allows_chat_platform(platform);
        (self.start_hook()?.read)(input).filter(|session| session.chat_platform.as_ref().is_none_or(is_allowed))
    }

    /// Syncs for at most `time`. The error is why nothing could be archived.
    pub fn catch_up(&self, time: Duration) -> Result<()> {
        match open::catch_up(&self.app.archive()?, Freshness::Within(time, Arc::default())) {
            CatchUp::Failed(error) => Err(error),
            _ => Ok(()),
        }
    }

    /// The context for a session, if there is one to give, and what the person must be told.
    pub fn context(&self, session: &HookSession) -> Result<(Option<String>, Vec<Alert>)> {
        let snapshot = self.app.open(Freshness::AsIs)?;
        let (archive, catalog, alerts) = (&snapshot.archive, &snapshot.catalog, snapshot.alerts()?);
        let project = catalog.projects.at(&session.folder);
        let Some(budget) = context::injection_budget(&archive.settings, catalog, &project) else {
            return Ok((None, alerts));
        };
        if !session.is_continued && supplied::take(&archive.settings.data, self.adapter.id(), &project.key) {
            return Ok((Some(files::block("resume", supplied::REMINDER)), alerts));
        }
        let namesakes = session.native_id.as_ref().map(|id| catalog.starting_with(archive, id)).transpose()?;
        let is_own = |it: &&Session| it.tool == self.adapter.id() && Some(&it.native_id) == session.native_id.as_ref();
        let own = namesakes.into_iter().flatten().find(is_own);
        let (without, continued) = (own.map(|own| own.id.as_str()), own.filter(|_| session.is_continued));
        let context = context::build(
            archive,
            catalog,
            &context::Request { without, continued, is_hurried: true, ..context::Request::of(&session.folder) },
        )?;
        Ok(((!context.is_empty()).then(|| context.markdown(budget)), alerts))
    }

    /// What to print for the client. Where it cannot show the person a message, the agent is asked to pass it on.
    pub fn reply(&self, context: Option<String>, alerts: &[Alert]) -> Option<Value> {
        let hook = self.start_hook()?;
        let lines: Vec<_> = alerts.iter().take(MOST_ALERTS).map(|alert| format!("session-memory: {alert}")).collect();
        let message = Some(lines.join("\n")).filter(|message| !message.is_empty());
        match (message, hook.user_message) {
            (Some(message), Some(field)) => {
                let mut reply = context.map_or_else(|| json!({}), |text| (hook.reply)(&text));
                reply[field] = message.into();
                Some(reply)
            }
            (Some(message), None) if self.moment == Moment::SessionStart => {
                let request = files::block("alert", &format!("Tell the user this first:\n{message}"));
                Some((hook.reply)(&format!("{request}\n{}", context.unwrap_or_default())))
            }
            _ => context.map(|text| (hook.reply)(&text)),
        }
    }
}
