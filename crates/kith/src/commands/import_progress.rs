//! The spinner and the progress bar that `kith import` shows at a terminal.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use kith_domain::record::Tally;

/// Shows a spinner until the inputs have been read.
pub async fn while_reading<T>(reading: impl Future<Output = T>) -> T {
    let spinner = ProgressBar::new_spinner().with_message("reading");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let result = reading.await;
    spinner.finish_and_clear();
    result
}

/// The progress bar of a running import. It is cleared when it is dropped.
pub struct ImportBar(ProgressBar);

impl ImportBar {
    pub fn new() -> Result<ImportBar> {
        let template = "importing {wide_bar} {pos}/{len} messages, {eta} left";
        Ok(ImportBar(ProgressBar::new(0).with_style(ProgressStyle::with_template(template)?)))
    }

    pub fn report(&self, tally: &Tally) {
        self.0.set_length(tally.selected as u64);
        self.0.set_position(tally.selected.saturating_sub(tally.remaining()) as u64);
    }
}

impl Drop for ImportBar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
