//! The progress bar that is shown while the projections are rebuilt.

use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};
use kith_replay::rebuild::Progress;

const TEMPLATE: &str = "{msg:12} {wide_bar} {pos}/{len} events, {per_sec}, {eta} left";

/// A progress bar that first appears when there are events to fold, so that opening a new database
/// shows none. Dropping it clears it.
#[derive(Default)]
pub struct RebuildBar {
    /// A line to print above the bar.
    announcement: Option<&'static str>,
    bar: OnceLock<ProgressBar>,
}

impl RebuildBar {
    /// A bar for the rebuild that starts by itself when an older database is opened. It first says
    /// why the user has to wait.
    pub fn for_upgrade() -> RebuildBar {
        let line =
            "Rebuilding the projections from the log for this version of Kith. This happens once.";
        RebuildBar { announcement: Some(line), bar: OnceLock::new() }
    }

    fn start(&self, total: u64) -> ProgressBar {
        self.announcement.iter().for_each(|line| eprintln!("{line}"));
        let style = ProgressStyle::with_template(TEMPLATE).unwrap_or(ProgressStyle::default_bar());
        ProgressBar::new(total).with_style(style).with_message("folding")
    }

    /// Moves the bar on, or shows the name of the stage that has begun.
    pub fn report(&self, progress: Progress) {
        let stage = match progress {
            Progress::Folding { done, total } => {
                return self.bar.get_or_init(|| self.start(total)).set_position(done);
            }
            Progress::Indexing => "indexing",
            Progress::CatchingUp => "catching up",
            Progress::Swapping => "swapping",
        };
        self.bar.get().iter().for_each(|bar| bar.set_message(stage));
    }
}

impl Drop for RebuildBar {
    fn drop(&mut self) {
        self.bar.get().iter().for_each(|bar| bar.finish_and_clear());
    }
}
