//! The MCP server, on standard input and output. Nothing but the protocol may be written to standard output.

mod arguments;
mod call;
mod page;
mod server;
mod tools;

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};
use tokio::sync::oneshot;

use crate::app::App;
use crate::base::error::{Result, failure};

/// How long calls that are under way may still take once the client has gone.
const GRACE: Duration = Duration::from_secs(1);

/// Serves until standard input closes.
pub fn serve(app: App) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        let (at_end, ended) = oneshot::channel();
        let input = tokio::io::stdin().chain(EndSignal { sender: Some(at_end) });
        let serving = async {
            match server::Server::new(app).serve((input, tokio::io::stdout())).await {
                Ok(running) => running.waiting().await.map(drop).map_err(|error| failure!(error)),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(failure!(error)),
            }
        };
        let abandoned = async {
            // The sender is only ever dropped, so the error is the signal that the input has ended.
            let _ = ended.await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            served = serving => served,
            () = abandoned => Ok(()),
        }
    });
    // A sync or a query is not waited for. Stopping either at any moment loses nothing.
    runtime.shutdown_background();
    served
}

/// Empty input that tells when it is reached.
struct EndSignal {
    sender: Option<oneshot::Sender<()>>,
}

impl AsyncRead for EndSignal {
    fn poll_read(mut self: Pin<&mut Self>, _: &mut Context, _: &mut ReadBuf) -> Poll<io::Result<()>> {
        // Dropping the sender wakes the receiver.
        self.sender = None;
        Poll::Ready(Ok(()))
    }
}
