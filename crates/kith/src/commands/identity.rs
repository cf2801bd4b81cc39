//! `kith people`: saying who is who.

use anyhow::Result;
use clap::{Args, Subcommand};
use kith_domain::{
    Id,
    command::{
        Command as Write, IdentityRequest, IdentityVerb, SuggestionDecision, SuggestionVerdict,
    },
    record::{IdentifierKind, MentionOutcome},
};
use kith_projections::answer::Written;
use kith_service::Wanted;

use super::{Session, people::PageArgs};
use crate::{cli::Clocks, output::Lines};

#[derive(Subcommand)]
pub enum Command {
    /// Find who had a name, role, email, phone or handle
    Resolve {
        kind: IdentifierKind,
        value: String,
        /// The service that a handle belongs to
        #[arg(long)]
        namespace: Option<String>,
        /// Where a national phone number is dialled
        #[arg(long)]
        country: Option<String>,
        #[command(flatten)]
        clocks: Clocks,
    },
    /// List the mentions that need repair, or those with one outcome
    Mentions {
        /// resolved, ambiguous, unresolved or dismissed
        #[arg(long)]
        outcome: Option<MentionOutcome>,
        #[command(flatten)]
        page: PageArgs,
    },
    /// List what is assigned to a person, with the ids that a split takes
    Evidence {
        person: String,
        #[command(flatten)]
        page: PageArgs,
    },
    /// List possible duplicates
    Suggestions(PageArgs),
    /// List the identity operations that were applied
    Operations(PageArgs),
    /// Merge on decisive evidence, and suggest the rest
    Dedupe,
    /// Merge a suggested pair, or separate it for good
    Decide {
        suggestion: Id,
        /// merge or separate
        decision: SuggestionVerdict,
    },
    /// Merge SOURCE into TARGET
    Merge {
        source: String,
        target: String,
        /// Even if you once said to keep them apart
        #[arg(long)]
        override_keep_apart: bool,
        #[command(flatten)]
        go: Go,
    },
    /// Move some of a person's evidence to someone else
    Split {
        source: String,
        #[arg(required = true)]
        selected: Vec<Id>,
        #[command(flatten)]
        to: To,
        #[command(flatten)]
        go: Go,
    },
    /// Say whom mentions meant
    Assign {
        #[arg(required = true)]
        mentions: Vec<Id>,
        #[command(flatten)]
        to: To,
        #[command(flatten)]
        go: Go,
    },
    /// Say that entries or mentions are not people
    NotAPerson {
        #[arg(required = true)]
        entries: Vec<String>,
        #[command(flatten)]
        go: Go,
    },
    /// Say that two people are not the same
    KeepApart {
        one: String,
        other: String,
        #[command(flatten)]
        go: Go,
    },
    /// Take an identity operation back
    Undo {
        operation: Id,
        #[command(flatten)]
        go: Go,
    },
    /// Apply a preview
    Apply { operation: Id },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct To {
    /// An existing person
    #[arg(long, value_name = "PERSON")]
    target: Option<String>,
    /// A new person
    #[arg(long, value_name = "NAME")]
    display_name: Option<String>,
}

#[derive(Args)]
pub struct Go {
    /// Apply it at once, instead of only previewing it
    #[arg(long, short = 'y', visible_alias = "apply")]
    pub yes: bool,
}

async fn pair(
    session: &Session<'_>,
    verb: IdentityVerb,
    [source, target]: [&str; 2],
    go: &Go,
) -> Result<IdentityRequest> {
    Ok(IdentityRequest {
        source_id: Some(session.person_to_change(source, go.yes).await?),
        target_id: Some(session.person_to_change(target, go.yes).await?),
        ..IdentityRequest::new(verb)
    })
}

async fn moving(
    session: &Session<'_>,
    verb: IdentityVerb,
    ids: &[Id],
    to: &To,
    go: &Go,
) -> Result<IdentityRequest> {
    let mut request = IdentityRequest {
        selected_ids: ids.to_vec(),
        display_name: to.display_name.clone(),
        ..IdentityRequest::new(verb)
    };
    if let Some(target) = &to.target {
        request.target_id = Some(session.person_to_change(target, go.yes).await?);
    }
    Ok(request)
}

pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    use IdentityVerb as Verb;
    let (request, go) = match command {
        Command::Merge { source, target, override_keep_apart, go } => {
            let request = pair(session, Verb::Merge, [source, target], go).await?;
            (IdentityRequest { override_keep_apart: *override_keep_apart, ..request }, go)
        }
        Command::Split { source, selected, to, go } => {
            let source_id = Some(session.person_to_change(source, go.yes).await?);
            (
                IdentityRequest {
                    source_id,
                    ..moving(session, Verb::Split, selected, to, go).await?
                },
                go,
            )
        }
        Command::Assign { mentions, to, go } => {
            (moving(session, Verb::Assign, mentions, to, go).await?, go)
        }
        Command::NotAPerson { entries, go } => {
            let mut request = IdentityRequest::new(Verb::NotAPerson);
            for entry in entries {
                request.selected_ids.push(session.person_to_change(entry, go.yes).await?);
            }
            (request, go)
        }
        Command::KeepApart { one, other, go } => {
            (pair(session, Verb::KeepApart, [one, other], go).await?, go)
        }
        Command::Undo { operation, go } => (about(Verb::Undo, *operation), go),
        Command::Apply { operation } => (about(Verb::Apply, *operation), &Go { yes: false }),
        Command::Decide { suggestion, decision } => {
            // An open suggestion is always at its first revision.
            let decision = SuggestionDecision { expected_revision: 1, decision: *decision };
            return write(session, Write::DecideSuggestion { id: *suggestion, decision }, false)
                .await;
        }
        Command::Dedupe => return dedupe(session).await,
        _ => return read(session, command).await,
    };
    write(session, Write::Identity(request), go.yes).await
}

fn about(verb: IdentityVerb, operation: Id) -> IdentityRequest {
    IdentityRequest { operation_id: Some(operation), ..IdentityRequest::new(verb) }
}

async fn write(session: &Session<'_>, command: Write, then_apply: bool) -> Result<()> {
    let kith = &session.kith;
    let caller = session.writer().await?;
    let mut written = kith.write(&caller, None, command).await?.body;
    if let (Written::Operation(preview), true) = (&written, then_apply) {
        written = kith
            .write(&caller, None, Write::Identity(about(IdentityVerb::Apply, preview.id)))
            .await?
            .body;
    }
    session.print(&written, |lines, written| {
        if let Written::Operation(operation) = written {
            lines.operation(operation);
            if operation.expires_at.is_some() {
                lines.add(format!(
                    "Nothing has changed yet. To go ahead: kith people apply {} {}",
                    operation.id,
                    session.space_flags()
                ));
            }
        }
    })
}

async fn dedupe(session: &Session<'_>) -> Result<()> {
    let done = session.kith.dedupe(session.writer().await?.space).await?;
    session.print(&done.body, |lines, done| {
        lines.add(format!("{} merged, {} suggested.", done.merged.len(), done.suggested.len()));
        lines.section(
            "Merged; `kith people undo ID` takes one back",
            &done.merged,
            Lines::operation,
        );
        lines.section(
            "Suggested; answer with `kith people decide ID merge|separate`",
            &done.suggested,
            Lines::suggestion,
        );
    })
}

async fn read(session: &Session<'_>, command: &Command) -> Result<()> {
    let kith = &session.kith;
    let caller = &session.reader().await?;
    match command {
        Command::Resolve { kind, value, namespace, country, clocks } => {
            let wanted = Wanted {
                kind: *kind,
                value: value.clone(),
                namespace: namespace.clone(),
                country: country.clone(),
            };
            session.print(
                &kith.resolve(caller, &clocks.moment(), &wanted).await?.body,
                |lines, found| {
                    let doubt = if found.likely { "; there is a likely match" } else { "" };
                    lines.add(format!("{} ({}){doubt}", found.status, found.reason));
                    found.candidates.iter().for_each(|person| lines.person(person));
                },
            )
        }
        Command::Mentions { outcome, page } => session.print_page(
            kith.mentions(caller, &page.listing(), *outcome).await?,
            |lines, mention| {
                lines.add(format!(
                    "{}  \"{}\" {} ({})",
                    mention.id, mention.quote, mention.outcome, mention.reason
                ));
                mention.candidates.iter().for_each(|may| {
                    lines.add(format!("    maybe {}  {}", may.id, may.display_name))
                });
            },
        ),
        Command::Evidence { person, page } => {
            let id = session.person_at(person, &page.listing().moment).await?;
            let page = kith.identity_evidence(caller, &page.listing(), id).await?;
            session.print_page(page, |lines, item| {
                lines.add(format!("{}  {}: {}", item.id, item.kind, item.label))
            })
        }
        Command::Suggestions(page) => {
            session.print_page(kith.suggestions(caller, &page.listing()).await?, Lines::suggestion)
        }
        Command::Operations(page) => {
            session.print_page(kith.operations(caller, &page.listing()).await?, Lines::operation)
        }
        _ => Ok(()),
    }
}
