//! Keeps the archive from people on chat platforms, unless `chat_platforms` in `config.toml` lets them in.
//! A gateway is a client that passes messages from such platforms to an agent.

use adapters::client::{GATEWAY_VARIABLE, Gateway};

use super::App;
use crate::base::error::{Result, bail};

impl App {
    /// Whether this server could ever admit a call. A gateway asks for the tools before its platforms connect, so this
    /// cannot depend on them.
    pub fn offers_tools(&self) -> bool {
        self.gateway().is_none() || !self.chat_platforms().is_empty()
    }

    /// Fails if this server can be called from a chat platform that is not allowed. A call does not say which of a
    /// gateway's platforms it came from, so all of them must be allowed.
    pub fn admit_caller(&self) -> Result<()> {
        let Some(Gateway { platforms }) = self.gateway() else { return Ok(()) };
        let Some(mut platforms) = platforms else {
            bail!("this history is closed here, because it is not known which chat platforms can reach it");
        };
        platforms.retain(|platform| !self.allows_chat_platform(platform));
        if !platforms.is_empty() {
            bail!(
                "this history is closed here, because it could be reached from {}, which its owner has not named under \
                 `chat_platforms` in config.toml",
                platforms.join(", ")
            );
        }
        Ok(())
    }

    pub(super) fn allows_chat_platform(&self, platform: &str) -> bool {
        self.chat_platforms().iter().any(|allowed| allowed.eq_ignore_ascii_case(platform))
    }

    /// The allowed platforms. There are none while `config.toml` cannot be read.
    fn chat_platforms(&self) -> Vec<String> {
        self.places.reloaded().map(|settings| settings.config.chat_platforms).unwrap_or_default()
    }

    fn gateway(&self) -> Option<Gateway> {
        let value = std::env::var_os(GATEWAY_VARIABLE)?;
        adapters::ALL.iter().find_map(|adapter| adapter.gateway(&self.places.home, &value.to_string_lossy()))
    }
}
