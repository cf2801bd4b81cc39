//! `kith erasure`, and `kith people forget`.

use std::path::PathBuf;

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

use super::{Session, identity::Go, people::PageArgs};
use crate::output::Lines;

#[derive(Subcommand)]
pub enum Command {
    /// Erase one fact, relationship or commitment
    #[command(visible_alias = "assertion")]
    Fact(Erase),
    /// Erase a source, and what only it supports
    Source(Erase),
    /// Erase a conversation, by id or name
    Conversation(Erase),
    /// Erase a mail account, by id or name
    Account(Erase),
    /// Erase an interaction
    Interaction(Erase),
    /// Erase an organization, and the assertions about it
    Organization(Erase),
    /// Erase a `said` line of a brief
    Quotation(Erase),
    /// Erase someone in a chat community, with all their facts
    RoomPerson(Erase),
    /// Erase one fact of a chat room
    RoomFact(Erase),
    /// Erase the whole space
    Space(Go),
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
pub struct Erase {
    id: String,
    #[command(flatten)]
    go: Go,
}

pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    let kith = &session.kith;
    let (kind, asked) = match command {
        Command::Fact(asked) => (TargetKind::Assertion, asked),
        Command::Source(asked) => (TargetKind::Source, asked),
        Command::Conversation(asked) => (TargetKind::Conversation, asked),
        Command::Account(asked) => (TargetKind::Account, asked),
        Command::Interaction(asked) => (TargetKind::Interaction, asked),
        Command::Quotation(asked) => (TargetKind::Quotation, asked),
        Command::RoomPerson(asked) => (TargetKind::RoomPerson, asked),
        Command::RoomFact(asked) => (TargetKind::RoomFact, asked),
        Command::Organization(asked) => (TargetKind::Organization, asked),
        Command::Space(go) => {
            let id = session.named_space()?.name.to_string();
            return erase(
                session,
                ErasureTarget { kind: TargetKind::Space, id },
                false,
                Default::default(),
                go,
            )
            .await;
        }
        Command::Apply { operation } => {
            return apply(session, &session.writer().await?, *operation).await;
        }
        Command::Records { operation, page } => {
            let page = kith.doomed(&session.reader().await?, &page.listing(), *operation).await?;
            return session.print_page(page, |lines, item| {
                lines.add(format!(
                    "{}  {} revision {}  {}",
                    item.id,
                    item.kind,
                    item.revision,
                    item.text.as_deref().unwrap_or("")
                ));
            });
        }
        Command::List(page) => {
            return session.print_page(
                kith.erasures(&session.reader().await?, &page.listing()).await?,
                Lines::operation,
            );
        }
        Command::Readmit { operation, value, kind, namespace } => {
            let kind = value.as_ref().map(|_| *kind);
            let value = value.clone();
            let namespace = namespace.clone();
            let asked =
                NewReadmission { operation_id: *operation, kind, value, namespace, country: None };
            let written = kith.write(&session.writer().await?, None, Write::Readmit(asked)).await?;
            return session.print(&written.body, |lines, _| {
                lines.add("Lifted. Nothing comes back until it is sent again.")
            });
        }
        Command::Export { out, space_id } => {
            let space = match space_id {
                Some(id) if kith.spaces().await?.iter().any(|space| space.0 == *id) => *id,
                Some(_) => bail!("there is no space with that id; `kith status` lists them"),
                None => session.writer().await?.space,
            };
            let bundle = kith.export_receipts(space).await?;
            bundle.save(&std::path::absolute(out)?)?;
            let count = bundle.count();
            return session.print(&json!({ "receipts": count }), |lines, _| {
                lines.add(format!("Wrote {count} receipt(s)."))
            });
        }
        Command::Restore { file } => {
            let restored = kith
                .restore_receipts(session.writer().await?.space, ReceiptBundle::load(file)?)
                .await?;
            return session.print(&restored, |lines, restored| {
                lines.add(format!(
                    "Applied {} receipt(s); {} already were.",
                    restored.applied, restored.already_applied
                ));
            });
        }
    };
    erase(
        session,
        ErasureTarget { kind, id: asked.id.clone() },
        false,
        Default::default(),
        &asked.go,
    )
    .await
}

async fn send(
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

pub async fn erase(
    session: &Session<'_>,
    target: ErasureTarget,
    with_sources: bool,
    choices: Choices,
    go: &Go,
) -> Result<()> {
    let caller = session.writer().await?;
    let request = ErasureRequest {
        phase: Phase::Preview,
        target: Some(target),
        with_sources: Some(with_sources),
        operation_id: None,
    };
    let preview = send(session, &caller, request, choices).await?;
    if go.yes { apply(session, &caller, preview.id).await } else { show(session, &preview) }
}

/// Applies a preview, and stays until the receipt is written.
async fn apply(session: &Session<'_>, caller: &Caller, id: Id) -> Result<()> {
    let request = ErasureRequest {
        phase: Phase::Apply,
        target: None,
        with_sources: None,
        operation_id: Some(id),
    };
    send(session, caller, request, Choices::default()).await?;
    session.kith.clean_up(caller.space).await?;
    show(
        session,
        &session.kith.operation(caller, &Moment::now(Sensitivity::Restricted), id).await?.body,
    )
}

/// Says who and what else a preview touches, and how to choose otherwise.
fn describe_others(lines: &mut Lines, preview: &Operation) {
    let Some(erasure) = &preview.erasure else { return };
    let mut others = preview.people.clone();
    others.retain(|person| !erasure.roots.records.contains(&person.id));
    lines.section(
        "These other people go too, being known only from what goes",
        &others,
        Lines::person,
    );
    let Some(around) = &erasure.surroundings else { return };
    lines.section(
        "These people stay, and their history loses a shared message",
        &around.affected,
        Lines::person,
    );
    let heading =
        "Of those, these are known from no other message; --with-companions takes them too";
    lines.section(heading, &around.companions, Lines::person);
    lines.section(
        "These may be about them, and stay unless you add --also ID",
        &around.offered,
        |lines, offer| {
            lines.add(format!("{}  {}: {}", offer.id, offer.kind, offer.text));
        },
    );
    if around.has_more_offered {
        lines.add("There are more than can be listed.");
    }
    let is_blanked = erasure.roots.choices.as_ref().is_some_and(|choices| choices.blank_labels);
    let heading = if is_blanked {
        "These labels are blanked"
    } else {
        "These labels may name them, and stay unless you add --blank-labels"
    };
    lines.section(heading, &around.labels, |lines, label| lines.add(format!("  {label}")));
    lines.add("");
}

fn show(session: &Session<'_>, operation: &Operation) -> Result<()> {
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
