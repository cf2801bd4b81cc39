//! `kith import --follow`: imports a mailbox, and then its new mail, until it is stopped.

use std::{future::pending, time::Duration};

use anyhow::{Result, bail};
use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use kith_domain::{Id, limits};
use kith_projections::answer::{Import, ImportState};
use kith_service::{Caller, Error, Follower, Round};
use tokio::time::sleep;

use super::{
    import_progress::{self, ImportBar},
    import_prompts, import_report, worker,
};
use crate::{cluster::Cluster, output::escape_for_terminal, session::Session};

/// Follows a mailbox until SIGINT or SIGTERM, and meanwhile makes the vectors of its passages.
/// `cluster` is the private database, if that is in use.
pub async fn run(
    session: &Session<'_>,
    follower: Follower,
    interval: Duration,
    cluster: Option<&Cluster>,
) -> Result<()> {
    let mut following = Following { session, follower, caller: None, refused: 0 };
    // Ctrl-C must end the process in its usual way for as long as a question may be asked.
    let first_round = match import_prompts::can_ask() {
        true => Some(following.read_first_round().await),
        false => None,
    };
    let stop = worker::stop_signal()?;
    let watch_database = async {
        match cluster {
            Some(cluster) => cluster.watch().await,
            None => pending().await,
        }
    };
    let result = tokio::select! {
        result = following.repeat_rounds(first_round, interval) => result,
        () = stop => {
            eprintln!("Stopped. The same command goes on from here.");
            Ok(())
        }
        () = watch_database => Ok(()),
        () = session.options.embedding_model.run_in_background(&session.kith, true) => Ok(()),
    };
    session.kith.release_leases().await;
    result
}

/// The waits between tries after a failure, which double up to a limit and never run out.
fn retry_delays() -> ExponentialBackoff {
    let longest = Duration::from_secs(limits::FOLLOW_RETRY_SECONDS as u64);
    ExponentialBuilder::new().with_max_delay(longest).without_max_times().build()
}

struct Following<'a> {
    session: &'a Session<'a>,
    follower: Follower,
    /// It is found once, so that a space that is erased meanwhile is not created again.
    caller: Option<Caller>,
    /// How many mails and folders the server refused in the last round.
    refused: usize,
}

impl Following<'_> {
    /// Reads a round before the space is known. It creates the space once the mailbox has turned
    /// out to be readable, and asks what the flags left open.
    async fn read_first_round(&mut self) -> Result<Round> {
        let kith = &self.session.kith;
        let space = self.session.named_space()?;
        let existing = kith.access.find_space(&space).await?.unwrap_or(Id::NIL);
        let round = import_progress::while_reading(self.follower.read_round(existing)).await?;
        kith.access.ensure_space(&space).await?;
        let caller = self.session.writer().await?;
        if round.is_first() {
            let options = &mut self.follower.options;
            import_prompts::complete_options(self.session, &caller, options, round.survey())
                .await?;
        }
        self.caller = Some(caller);
        Ok(round)
    }

    async fn read_round(&mut self) -> Result<Round> {
        match &self.caller {
            Some(caller) => Ok(self.follower.read_round(caller.space).await?),
            None => self.read_first_round().await,
        }
    }

    /// Imports one round after another. It returns only with an error that waiting will not cure.
    async fn repeat_rounds(
        &mut self,
        mut first_round: Option<Result<Round>>,
        interval: Duration,
    ) -> Result<()> {
        let mut delays = retry_delays();
        let mut refused_logins = 0;
        let mut has_announced = false;
        loop {
            let round = match first_round.take() {
                Some(round) => round,
                None => self.read_round().await,
            };
            let outcome = async { self.import_round(round?).await }.await;
            if let Err(error) = outcome {
                refused_logins += usize::from(is_refused_login(&error));
                if !self.may_pass(&error) || refused_logins >= limits::FOLLOW_REFUSED_LOGINS {
                    return Err(error);
                }
                let delay = delays.next().unwrap_or(interval);
                let problem = escape_for_terminal(&error.to_string());
                eprintln!("kith: {problem}. Trying again in {} s.", delay.as_secs());
                has_announced = false;
                sleep(delay).await;
            } else {
                if !has_announced {
                    let seconds = interval.as_secs();
                    eprintln!("Up to date. Looking for new mail every {seconds} s; Ctrl-C stops.");
                }
                has_announced = true;
                delays = retry_delays();
                refused_logins = 0;
                sleep(interval).await;
            }
        }
    }

    /// Whether an error may be an outage of the mail server or of the database.
    fn may_pass(&self, error: &anyhow::Error) -> bool {
        match error.downcast_ref() {
            Some(Error::Input(kith_sources::Error::Imap(_))) => self.follower.is_known_to_work(),
            Some(other) => other.is_transient(),
            None => false,
        }
    }

    /// Imports a round, and prints its import if it made one.
    async fn import_round(&mut self, round: Round) -> Result<()> {
        let Some(caller) = &self.caller else { bail!("the space has not been opened") };
        let is_first = round.is_first();
        let bar = ImportBar::new()?;
        let result = self.follower.import_round(caller, round, &|tally| bar.report(tally)).await?;
        drop(bar);
        if let Some(import) = &result.import {
            self.print(import, is_first)?;
            if import.state != ImportState::Completed {
                bail!(
                    "the import was cancelled or taken over, so the mailbox is no longer followed"
                );
            }
        }
        if result.refused > 0 && result.refused != self.refused {
            let count = result.refused;
            eprintln!(
                "The server refuses {count} of the messages and folders. Each round asks again."
            );
        }
        self.refused = result.refused;
        Ok(())
    }

    /// Prints the full report of the first import and of one with trouble, and one line otherwise.
    fn print(&self, import: &Import, is_first: bool) -> Result<()> {
        self.session.print(import, |lines, import| {
            if is_first || import.tally.failed > 0 || !import.warnings.is_empty() {
                import_report::describe(lines, import, &self.session.space_flags())
            } else {
                import_report::headline(lines, import)
            }
        })
    }
}

fn is_refused_login(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Input(cause)) if cause.is_refused_login())
}
