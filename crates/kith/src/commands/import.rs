//! `kith import`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};
use kith_domain::{
    Id, Sensitivity,
    command::ErasureTarget,
    record::{Input, Tally, TargetKind},
};
use kith_projections::answer::{Import, ImportState};
use kith_service::{Caller, ImportOptions, Moment};
use kith_sources::{Catalog, Mailbox};

use super::{
    Session, erasure, identity::Go, import_questions as questions, people::PageArgs, work,
};
use crate::{cli::Usage, output::Lines};

const FAILURES_SHOWN: usize = 10;

#[derive(Args)]
#[command(subcommand_negates_reqs = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Files, folders, archives or imaps://USER@HOST[/FOLDER]; the format is detected
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// An address or number of yours; repeatable [default: the senders of the sent mail]
    #[arg(long, value_name = "ADDRESS", value_delimiter = ',')]
    me: Vec<String>,
    /// What to call the account [default: your first address]
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// Take messages from this date on
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Take messages before this date
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Take messages of any date, or of none
    #[arg(long, conflicts_with_all = ["since", "until"])]
    all: bool,
    /// Leave out an address, a number, an @domain or a folder; repeatable
    #[arg(long, value_name = "WHAT")]
    exclude: Vec<String>,
    /// Take only messages with this address, number, @domain or person's id; repeatable
    #[arg(long, visible_alias = "person", value_name = "WHO")]
    with: Vec<String>,
    /// Take only the oldest so many messages
    #[arg(long, value_name = "N")]
    max_records: Option<usize>,
    /// How private the messages are, and all that is drawn from them [default: sensitive]
    #[arg(long)]
    sensitivity: Option<Sensitivity>,
    /// Only count what would be imported
    #[arg(long, visible_alias = "dry-run")]
    preview: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List imports, newest first
    List(PageArgs),
    /// Show an import and its progress
    Status { id: Id },
    /// Start a previewed import, or go on with one that stopped
    Resume { id: Id },
    /// Stop an import, keeping what it has brought
    Cancel { id: Id },
    /// Take an import back. Your corrections stay, and it can be imported again
    Undo {
        id: Id,
        /// Only show what would go
        #[arg(long, conflicts_with = "yes")]
        preview: bool,
        #[arg(long, short = 'y', hide = true)]
        yes: bool,
    },
}

pub async fn run(session: &Session<'_>, asked: &Arguments) -> Result<()> {
    let kith = &session.kith;
    let now = Moment::now(Sensitivity::Restricted);
    let import = match &asked.command {
        None => start(session, asked).await?,
        Some(Command::List(page)) => {
            return session.print_page(
                kith.imports(&session.reader().await?, &page.listing()).await?,
                headline,
            );
        }
        Some(Command::Status { id }) => {
            kith.import(&session.reader().await?, &now, *id).await?.body
        }
        Some(Command::Resume { id }) => resume(session, &session.writer().await?, *id).await?,
        Some(Command::Cancel { id }) => {
            kith.cancel_import(&session.writer().await?, None, *id).await?.body
        }
        Some(Command::Undo { id, preview, .. }) => {
            let caller = session.writer().await?;
            if !preview
                && !matches!(
                    kith.import(&caller, &now, *id).await?.body.state,
                    ImportState::Completed | ImportState::Preview
                )
            {
                kith.cancel_import(&caller, None, *id).await?;
            }
            let target = ErasureTarget { kind: TargetKind::Import, id: id.to_string() };
            return erasure::erase(
                session,
                target,
                false,
                Default::default(),
                &Go { yes: !preview },
            )
            .await;
        }
    };
    session.print(&import, |lines, import| describe(lines, import, &session.space_flags()))?;
    if session.cli.json {
        left_out(&import).iter().for_each(|advice| eprintln!("{advice}"));
    }
    let is_running = matches!(asked.command, None | Some(Command::Resume { .. }));
    match import.problem {
        Some(problem) if !matches!(asked.command, Some(Command::Status { .. })) => {
            bail!("the import stopped: {problem}")
        }
        _ if is_running && import.state == ImportState::Completed => {
            let space = session.writer().await?.space;
            session.cli.embedding_model.embed_space(kith, space, work::stop_signal()?).await
        }
        _ => Ok(()),
    }
}

async fn read(
    session: &Session<'_>,
    space: Id,
    inputs: &[Input],
    logins: &[Mailbox],
) -> kith_service::Result<Catalog> {
    let spinner = ProgressBar::new_spinner().with_message("reading");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let catalog = session.kith.read_inputs(space, inputs, logins).await;
    spinner.finish_and_clear();
    catalog
}

async fn start(session: &Session<'_>, asked: &Arguments) -> Result<Import> {
    let kith = &session.kith;
    let space = session.named_space()?;
    let mut inputs = Vec::new();
    let mut logins = Vec::new();
    for (number, path) in asked.paths.iter().enumerate() {
        if path.contains("://") {
            let login = questions::login(path)?;
            inputs.push(Input::Imap(login.url().to_owned()));
            logins.push(login);
        } else {
            let path = std::fs::canonicalize(path)
                .with_context(|| format!("cannot open PATH number {}", number + 1))?;
            inputs
                .push(Input::Path(path.to_str().ok_or(Usage("a PATH must be UTF-8"))?.to_owned()));
        }
    }
    let catalog = read(session, Id::NIL, &inputs, &logins).await?;
    kith.ensure_space(&space).await?;
    let caller = session.writer().await?;
    let mut options = ImportOptions {
        me: asked.me.clone(),
        account: asked.account.clone(),
        since: asked.since.clone(),
        until: asked.until.clone(),
        all: asked.all,
        exclude: asked.exclude.clone(),
        with: asked.with.clone(),
        max_records: asked.max_records,
        sensitivity: asked.sensitivity,
        preview: asked.preview,
    };
    let owner = kith.owner(&caller, &Moment::now(caller.ceiling)).await?.body;
    questions::own_addresses(
        &mut options,
        &catalog.survey,
        &Vec::from_iter(owner.addresses.into_iter().map(|own| own.value)),
    )?;
    questions::range(&mut options, &catalog.survey)?;
    let import = kith.open_import(&caller, inputs, &catalog, &options).await?;
    if asked.preview {
        Ok(import)
    } else {
        watch(session, caller.space, import.id, Ok(catalog)).await
    }
}

async fn resume(session: &Session<'_>, caller: &Caller, id: Id) -> Result<Import> {
    let inputs = session.kith.stored_import(caller, id).await?.order.inputs;
    let logins = inputs.iter().filter_map(|input| {
        if let Input::Imap(url) = input { Some(questions::login(url)) } else { None }
    });
    let logins = logins.collect::<Result<Vec<_>>>()?;
    session.kith.resume_import(caller, None, id, true).await?;
    watch(session, caller.space, id, read(session, caller.space, &inputs, &logins).await).await
}

pub async fn watch(
    session: &Session<'_>,
    space: Id,
    id: Id,
    catalog: kith_service::Result<Catalog>,
) -> Result<Import> {
    let style =
        ProgressStyle::with_template("importing {wide_bar} {pos}/{len} messages, {eta} left")?;
    let bar = ProgressBar::new(0).with_style(style);
    let report = |tally: &Tally| {
        bar.set_length(tally.selected as u64);
        bar.set_position(tally.selected.saturating_sub(tally.remaining()) as u64);
    };
    let ended = session.kith.run_import(space, id, catalog, &report).await;
    bar.finish_and_clear();
    ended.with_context(|| {
        format!("import {id} was interrupted; `kith import resume` goes on with it")
    })
}

fn headline(lines: &mut Lines, import: &Import) {
    let Tally { read, imported, duplicates, bulk, out_of_range, failed, .. } = import.tally;
    lines.add(format!(
        "{}  {}: {read} read, {imported} imported, {duplicates} duplicates, {bulk} bulk, {out_of_range} out of range, {failed} failed",
        import.id, import.state
    ));
}

fn day(time: &Option<String>) -> Option<&str> {
    time.as_ref()?.get(..10)
}

fn left_out(import: &Import) -> Option<String> {
    let count = import.tally.out_of_range - import.tally.excluded - import.tally.over_cap;
    let bounds = [
        day(&import.since).map(|day| format!(" from {day} on")),
        day(&import.until).map(|day| format!(" before {day}")),
    ];
    let bounds: String = bounds.into_iter().flatten().collect();
    (count > 0).then(|| format!("Only messages{bounds} are taken, which leaves out {count}. To get them, import again with --all or --since DATE."))
}

pub fn describe(lines: &mut Lines, import: &Import, space: &str) {
    headline(lines, import);
    if let Some((first, last)) = day(&import.earliest).zip(day(&import.latest)) {
        lines.add(format!("The input runs from {first} to {last}."));
    }
    let Tally { drafts, spam, suppressed, excluded, over_cap, selected, failed, distinct, .. } =
        import.tally;
    let reasons = [
        (drafts, "drafts"),
        (spam, "spam"),
        (suppressed, "erased or forgotten"),
        (excluded, "filtered out"),
        (over_cap, "over the cap"),
    ];
    let reasons: Vec<_> = reasons
        .iter()
        .filter(|reason| reason.0 > 0)
        .map(|(count, reason)| format!("{count} {reason}"))
        .collect();
    if !reasons.is_empty() {
        lines.add(format!("Among those not imported: {}.", reasons.join(", ")));
    }
    left_out(import).iter().chain(&import.warnings).for_each(|advice| lines.add(advice));
    for failure in import.failures.iter().take(FAILURES_SHOWN) {
        lines.add(format!(
            "Skipped {} at offset {}: {}.",
            failure.file, failure.offset, failure.reason
        ));
    }
    if failed > FAILURES_SHOWN {
        lines.add("More were skipped; --json lists the first hundred.");
    }
    import.problem.iter().for_each(|problem| lines.add(format!("It stopped: {problem}.")));
    let id = import.id;
    match import.state {
        ImportState::Completed => {
            lines.add(format!("See who is there: kith people list --sort recent {space}"));
            lines.add(format!("Find what was said: kith search \"some words\" {space}"));
        }
        ImportState::Preview => {
            let distinct =
                distinct.map(|count| format!(", {count} of them distinct")).unwrap_or_default();
            lines.add(format!("It would take up {selected} messages{distinct}. To start: kith import resume {id} {space}"));
        }
        ImportState::Queued | ImportState::Running | ImportState::Yielding => {
            lines.add(format!("{} messages are left.", import.remaining))
        }
        _ => lines.add(format!("To go on: kith import resume {id} {space}")),
    }
}
