use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::output::{self, PLAIN, paint};
use super::sync;
use crate::app::{App, Feedback, ModelChoice};
use crate::base::error::Result;
use crate::base::text::count;
use crate::base::{encoder, interrupt};

/// Turn on search by meaning: download a small model and run it over your sessions
///
/// The model runs on this machine, and no text leaves it. The newest sessions come first. You can stop at any time:
/// this command, the scheduled sync and `watch` go on from there, and keep up with new sessions.
#[derive(clap::Args)]
pub struct Args {
    /// english (91 MB, the first default), multilingual (480 MB), or OWNER/NAME on huggingface.co
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Copy the model from this folder, and download nothing
    #[arg(long, value_name = "DIR", conflicts_with = "model")]
    from: Option<PathBuf>,
    /// Turn search by meaning off, and remove the model and the vectors
    #[arg(long, conflicts_with_all = ["model", "from"])]
    off: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Embed the archive as it is, without first catching up with the logs
    #[arg(long)]
    no_sync: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    if args.off {
        let was_on = app.stop_embedding(&output::feedback())?;
        let done = if was_on { "is off, and its model and vectors are removed" } else { "was already off" };
        let summary = format!("Search by meaning {done}.");
        return if args.json { output::print_json(&json!({ "was_on": was_on })) } else { output::print([summary]) };
    }
    encoder::require()?;
    if !args.no_sync {
        sync::now(app)?;
    }
    interrupt::on_interrupt(|| {
        output::note("\nStopped. What is done is kept, and the same command goes on from there.");
        interrupt::exit();
    });
    let choice = args.model.as_deref().map(ModelChoice::Named).or(args.from.as_deref().map(ModelChoice::Folder));
    let feedback = Feedback {
        progress: bar("Downloading {wide_bar} {decimal_bytes} of {decimal_total_bytes}"),
        tell: &output::note,
    };
    let embedded =
        app.embed(choice.unwrap_or(ModelChoice::Same), &feedback, bar("Embedding {wide_bar} {percent}%, {eta} left"))?;
    if args.json {
        return output::print_json(&embedded);
    }
    let (new, all) = (count(embedded.passages_embedded, "new passage"), embedded.passages);
    output::print([paint(PLAIN, format!("Embedded {new} with {}; there are {all} in all.", embedded.model))])?;
    output::note("Search them with `session-memory search --meaning WORDS`.");
    Ok(())
}

fn bar(template: &str) -> ProgressBar {
    ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}
