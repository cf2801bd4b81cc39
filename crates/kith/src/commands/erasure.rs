//! `kith erasure`: previews and applies erasures, and exports and restores their receipts. `kith
//! people forget` and `kith import undo` erase through this module too.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Subcommand;
use kith_domain::{
    Id, Sensitivity,
    command::{Command as Write, ErasureRequest, ErasureTarget, NewReadmission, Phase},
    record::{Choices, IdentifierKind, OperationState, TargetKind},
};
use kith_projections::answer::{Operation, Written};
use kith_service::{Caller, Moment, ReceiptBundle};
use serde_json::json;

use crate::{
    args::{ApplyFlag, PageArgs},
    output::Lines,
    session::Session,
};

#[derive(Subcommand)]
pub enum Command {
    /// Erase one fact, relationship or commitment
    #[command(visible_alias = "assertion")]
    Fact(EraseArgs),
    /// Erase a source, and what only it supports
    Source(EraseArgs),
    /// Erase a conversation, by id or name
    Conversation(EraseArgs),
    /// Erase a mail account, by id or name
    Account(EraseArgs),
    /// Erase an interaction
    Interaction(EraseArgs),
    /// Erase an organization, and the assertions about it
    Organization(EraseArgs),
    /// Erase a `said` line of a brief
    Quotation(EraseArgs),
    /// Erase someone in a chat community, with all their facts
    RoomPerson(EraseArgs),
    /// Erase one fact of a chat room
    RoomFact(EraseArgs),
    /// Erase the whole space
    Space(ApplyFlag),
    /// Apply a preview
    Apply { operation: Id },
    /// List each revision that a preview would erase
    Records {
        operation: Id,
        #[command(flatten)]
        page: PageArgs,
    },
    /// List the erasures that have begun
    List(PageArgs),
    /// Allow what an erasure suppressed, or one address, to be learned again
    #[command(group = clap::ArgGroup::new("what").required(true).args(["operation", "value"]))]
    Readmit {
        operation: Option<Id>,
        /// An address, number or handle
        #[arg(long)]
        value: Option<String>,
        /// email, phone or handle
        #[arg(long, default_value = "email")]
        kind: IdentifierKind,
        /// The service that a handle belongs to
        #[arg(long)]
        namespace: Option<String>,
    },
    /// Write the space's signed receipts to a file
    Export {
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Instead of --space, for a space that was erased and has no name
        #[arg(long, value_name = "ID", conflicts_with = "space")]
        space_id: Option<Id>,
    },
    /// Apply exported receipts to a restored backup
    Restore { file: PathBuf },
}

#[derive(clap::Args)]
pub struct EraseArgs {
    id: String,
    #[command(flatten)]
    apply_flag: ApplyFlag,
}

/// Runs a `kith erasure` command.
pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    let erase_record = async |kind, args: &EraseArgs| {
        let target = ErasureTarget { kind, id: args.id.clone() };
        erase(session, target, false, Choices::default(), &args.apply_flag).await
    };
    match command {
        Command::Fact(args) => erase_record(TargetKind::Assertion, args).await,
        Command::Source(args) => erase_record(TargetKind::Source, args).await,
        Command::Conversation(args) => erase_record(TargetKind::Conversation, args).await,
        Command::Account(args) => erase_record(TargetKind::Account, args).await,
        Command::Interaction(args) => erase_record(TargetKind::Interaction, args).await,
        Command::Quotation(args) => erase_record(TargetKind::Quotation, args).await,
        Command::RoomPerson(args) => erase_record(TargetKind::RoomPerson, args).await,
        Command::RoomFact(args) => erase_record(TargetKind::RoomFact, args).await,
        Command::Organization(args) => erase_record(TargetKind::Organization, args).await,
        Command::Space(apply_flag) => {
            let id = session.named_space()?.name.to_string();
            let target = ErasureTarget { kind: TargetKind::Space, id };
            erase(session, target, false, Choices::default(), apply_flag).await
        }
        Command::Apply { operation } => apply(session, &session.writer().await?, *operation).await,
        Command::Records { operation, page } => {
            list_previewed_records(session, *operation, page).await
        }
        Command::List(page) => {
            let erasures =
                session.kith.erasure.erasures(&session.reader().await?, &page.listing()).await?;
            session.print_page(erasures, Lines::operation)
        }
        Command::Readmit { operation, value, kind, namespace } => {
            let readmission = NewReadmission {
                operation_id: *operation,
                kind: value.as_ref().map(|_| *kind),
                value: value.clone(),
                namespace: namespace.clone(),
                country: None,
            };
            readmit(session, readmission).await
        }
        Command::Export { out, space_id } => export_receipts(session, *space_id, out).await,
        Command::Restore { file } => restore_receipts(session, file).await,
    }
}

async fn list_previewed_records(
    session: &Session<'_>,
    operation: Id,
    page: &PageArgs,
) -> Result<()> {
    let records =
        session.kith.erasure.doomed(&session.reader().await?, &page.listing(), operation).await?;
    session.print_page(records, |lines, item| {
        let text = item.text.as_deref().unwrap_or("");
        lines.add(format!("{}  {} revision {}  {text}", item.id, item.kind, item.revision));
    })
}

async fn readmit(session: &Session<'_>, readmission: NewReadmission) -> Result<()> {
    let caller = session.writer().await?;
    let written = session.kith.write(&caller, None, Write::Readmit(readmission)).await?;
    session.print(&written.body, |lines, _| {
        lines.add("Lifted. Nothing comes back until it is sent again.")
    })
}

/// Writes the receipts of the space with `space_id`, or else of the one that `--space` names.
async fn export_receipts(session: &Session<'_>, space_id: Option<Id>, out: &Path) -> Result<()> {
    let kith = &session.kith;
    let space = match space_id {
        Some(id) if kith.access.spaces().await?.iter().any(|space| space.0 == id) => id,
        Some(_) => bail!("there is no space with that id; `kith status` lists them"),
        None => session.writer().await?.space,
    };
    let bundle = kith.erasure.export_receipts(space).await?;
    bundle.save(&std::path::absolute(out)?)?;
    let count = bundle.count();
    session.print(&json!({ "receipts": count }), |lines, _| {
        lines.add(format!("Wrote {count} receipt(s)."))
    })
}

async fn restore_receipts(session: &Session<'_>, file: &Path) -> Result<()> {
    let space = session.writer().await?.space;
    let restored = session.kith.erasure.restore_receipts(space, ReceiptBundle::load(file)?).await?;
    session.print(&restored, |lines, restored| {
        lines.add(format!(
            "Applied {} receipt(s); {} already were.",
            restored.applied, restored.already_applied
        ));
    })
}

/// Submits one phase of an erasure, and returns the operation as it then stands.
async fn submit(
    session: &Session<'_>,
    caller: &Caller,
    request: ErasureRequest,
    choices: Choices,
) -> Result<Operation> {
    match session.kith.write(caller, None, Write::EraseWith(request, choices)).await?.body {
        Written::Operation(operation) => Ok(*operation),
        _ => bail!("an erasure gave no operation"),
    }
}

/// Previews an erasure, and under `--yes` applies it too. `with_sources` and `choices` widen the
/// erasure of a person.
pub async fn erase(
    session: &Session<'_>,
    target: ErasureTarget,
    with_sources: bool,
    choices: Choices,
    apply_flag: &ApplyFlag,
) -> Result<()> {
    let caller = session.writer().await?;
    let request = ErasureRequest {
        phase: Phase::Preview,
        target: Some(target),
        with_sources: Some(with_sources),
        operation_id: None,
    };
    let preview = submit(session, &caller, request, choices).await?;
    if apply_flag.yes {
        apply(session, &caller, preview.id).await
    } else {
        print_operation(session, &preview)
    }
}

/// Applies a preview, and does the cleanup in this process, so that the receipt can be printed.
async fn apply(session: &Session<'_>, caller: &Caller, id: Id) -> Result<()> {
    let request = ErasureRequest {
        phase: Phase::Apply,
        target: None,
        with_sources: None,
        operation_id: Some(id),
    };
    submit(session, caller, request, Choices::default()).await?;
    session.kith.erasure.clean_up(caller.space).await?;
    print_operation(
        session,
        &session
            .kith
            .people
            .operation(caller, &Moment::now(Sensitivity::Restricted), id)
            .await?
            .body,
    )
}

/// Lists the other people, records and labels that a preview affects, and the flags that would
/// erase them too.
fn describe_others(lines: &mut Lines, preview: &Operation) {
    let Some(erasure) = &preview.erasure else { return };
    let mut others = preview.people.clone();
    others.retain(|person| !erasure.roots.records.contains(&person.id));
    lines.section(
        "These other people go too, being known only from what goes",
        &others,
        Lines::person,
    );
    let Some(surroundings) = &erasure.surroundings else { return };
    lines.section(
        "These people stay, and their history loses a shared message",
        &surroundings.affected,
        Lines::person,
    );
    let heading =
        "Of those, these are known from no other message; --with-companions takes them too";
    lines.section(heading, &surroundings.companions, Lines::person);
    lines.section(
        "These may be about them, and stay unless you add --also ID",
        &surroundings.offered,
        |lines, offer| {
            lines.add(format!("{}  {}: {}", offer.id, offer.kind, offer.text));
        },
    );
    if surroundings.has_more_offered {
        lines.add("There are more than can be listed.");
    }
    let is_blanked = erasure.roots.choices.as_ref().is_some_and(|choices| choices.blank_labels);
    let heading = if is_blanked {
        "These labels are blanked"
    } else {
        "These labels may name them, and stay unless you add --blank-labels"
    };
    lines.section(heading, &surroundings.labels, |lines, label| lines.add(format!("  {label}")));
    lines.add("");
}

/// Prints an erasure. For a preview it also prints the command that applies it.
fn print_operation(session: &Session<'_>, operation: &Operation) -> Result<()> {
    session.print(operation, |lines, operation| {
        lines.operation(operation);
        operation.erasure.iter().for_each(|erasure| lines.add(&erasure.note));
        if operation.state == OperationState::Preview {
            describe_others(lines, operation);
            lines.add("Nothing is erased yet. `kith erasure records` lists it all; this cannot be undone:");
            lines.add(format!("  kith erasure apply {} {}", operation.id, session.space_flags()));
        }
    })
}
