//! The progress bar of a rebuild.

use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};
use kith_replay::rebuild::Progress;

const TEMPLATE: &str = "{msg:12} {wide_bar} {pos}/{len} events, {per_sec}, {eta} left";

/// It appears once there are events to fold, so a new database shows none.
#[derive(Default)]
pub struct RebuildBar {
    /// A line to print above the bar.
    announcement: Option<&'static str>,
    bar: OnceLock<ProgressBar>,
}

impl RebuildBar {
    /// For the rebuild that opening an older database starts unasked.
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
