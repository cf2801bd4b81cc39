//! `kith reextract`: starts, resumes and shows the jobs that read stored messages again.

use anyhow::{Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use kith_domain::Instant;
use kith_projections::answer::Assertion;
use kith_service::{Caller, Extraction, ExtractionState, Extractor, Reextract};
use serde::Serialize;

use crate::{model_options::ModelOptions, output::Lines, session::Session};

#[derive(Args)]
pub struct Arguments {
    /// builtin or model
    #[arg(long, default_value = "builtin")]
    extractor: Extractor,
    /// Only messages sent from this date or time on
    #[arg(long, value_name = "DATE")]
    since: Option<Instant>,
    /// Only messages sent before it
    #[arg(long, value_name = "DATE")]
    until: Option<Instant>,
    /// Only this conversation or account
    #[arg(long, visible_alias = "account", value_name = "NAME")]
    conversation: Option<String>,
    /// Stop after so many messages
    #[arg(long, value_name = "N")]
    max_records: Option<usize>,
    /// Only show how the space's jobs stand
    #[arg(long, conflicts_with = "resume")]
    status: bool,
    /// Go on with the jobs that are paused or were cut off
    #[arg(long)]
    resume: bool,
    /// Retract the claims that today's built-in rules would not form; without this they are only listed
    #[arg(long, conflicts_with_all = ["status", "resume"])]
    yes: bool,
    #[command(flatten)]
    pub model: ModelOptions,
}

/// Adds a job's progress, its cost, and why it stopped if it did.
fn describe(lines: &mut Lines, job: &Extraction) {
    let what = if job.follows { "New messages" } else { "Stored messages" };
    let Extraction { extractor, state, read, formed, calls, .. } = job;
    lines.add(format!(
        "{what}, {extractor} extractor: {state}. Read {read}; {formed} records made or changed."
    ));
    if *calls > 0 {
        let [spent, budget] =
            [job.spent_micros, job.budget_micros].map(|micros| micros as f64 / 1e6);
        lines.add(format!("  {calls} calls; {spent:.4} spent of {budget:.4}."));
    }
    if job.skipped > 0 {
        lines.add(format!(
            "  The model would not read {} messages. They stay searchable. The latest:",
            job.skipped
        ));
        job.skipped_sources
            .iter()
            .rev()
            .take(5)
            .for_each(|source| lines.add(format!("    source {source}")));
    }
    if let Some(time) = job.retry_at {
        lines.add(format!("  A running server tries again by itself at {time}."));
    }
    if let Some((problem, source)) = job.problem.as_ref().zip(job.stopped_at) {
        lines.add(format!(
            "  Stopped at source {source}: {problem}. `kith reextract --resume` goes on from there."
        ));
    }
}

/// What is printed after a new job has run.
#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    job: &'a Extraction,
    /// The claims that an earlier built-in extractor formed, that the present one would not, and
    /// that the owner has not touched.
    outdated: Vec<Assertion>,
    /// How many of the outdated claims were retracted: all of them under `--yes`, and otherwise
    /// none.
    retracted: usize,
}

/// Prints a job with the claims that it found to be outdated. With `retracts`, it retracts them
/// first.
async fn report_new_job(
    session: &Session<'_>,
    caller: &Caller,
    job: &Extraction,
    retracts: bool,
) -> Result<()> {
    let outdated = match job.extractor {
        Extractor::Builtin => session.kith.messages.outdated_claims(caller.space, job).await?,
        Extractor::Model => Vec::new(),
    };
    let retracted = if retracts { outdated.len() } else { 0 };
    for claim in &outdated[..retracted] {
        session.kith.messages.retract_outdated(caller, claim).await?;
    }
    session.print(&Report { job, outdated, retracted }, |lines, report| {
        describe(lines, job);
        if report.outdated.is_empty() {
            return;
        }
        lines.add(format!("Today's rules would not form these {} claims:", report.outdated.len()));
        for claim in &report.outdated {
            lines.add(format!("  {}  {}", claim.id, claim.statement));
        }
        lines.add(match retracts {
            true => "They are retracted. Their messages stay searchable.",
            false => "Affirm any that you want to keep, and then run this again with --yes to retract the rest.",
        });
    })
}

/// Runs `kith reextract`. It fails if a job that it ran ends up paused.
pub async fn run(session: &Session<'_>, args: &Arguments) -> Result<()> {
    let caller = if args.status { session.reader().await? } else { session.writer().await? };
    let kith = &session.kith;
    let bar = ProgressBar::new_spinner();
    let report = |job: &Extraction| bar.set_message(format!("{} messages read", job.read));
    let jobs = if args.status {
        kith.messages.extractions(caller.space).await?
    } else if args.resume {
        kith.messages.resume_extractions(caller.space, &report).await?
    } else {
        let Arguments { extractor, since, until, max_records, .. } = *args;
        let origin = args.conversation.clone();
        let request = Reextract { extractor, since, until, origin, max_records };
        vec![kith.messages.reextract(caller.space, &request, &report).await?]
    };
    bar.finish_and_clear();
    match &jobs[..] {
        [job] if !args.status && !args.resume => {
            report_new_job(session, &caller, job, args.yes).await?
        }
        _ => session.print(&serde_json::json!({ "items": jobs }), |lines, _| {
            jobs.iter().for_each(|job| describe(lines, job));
            if jobs.is_empty() {
                lines.add("This space has no extraction jobs.");
            }
        })?,
    }
    if !args.status && jobs.iter().any(|job| job.state == ExtractionState::Paused) {
        bail!("the job is paused, and nothing is lost");
    }
    Ok(())
}
