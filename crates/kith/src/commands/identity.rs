//! The `kith people` commands that settle who is who: resolving a name, and merging, splitting and
//! reassigning people. A change is a preview until it is applied.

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

use crate::{
    args::{ApplyFlag, ClockArgs, PageArgs},
    output::Lines,
    session::Session,
};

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
        clocks: ClockArgs,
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
        apply_flag: ApplyFlag,
    },
    /// Move some of a person's evidence to someone else
    Split {
        source: String,
        #[arg(required = true)]
        selected: Vec<Id>,
        #[command(flatten)]
        to: Destination,
        #[command(flatten)]
        apply_flag: ApplyFlag,
    },
    /// Say whom mentions meant
    Assign {
        #[arg(required = true)]
        mentions: Vec<Id>,
        #[command(flatten)]
        to: Destination,
        #[command(flatten)]
        apply_flag: ApplyFlag,
    },
    /// Say that entries or mentions are not people
    NotAPerson {
        #[arg(required = true)]
        entries: Vec<String>,
        #[command(flatten)]
        apply_flag: ApplyFlag,
    },
    /// Say that two people are not the same
    KeepApart {
        one: String,
        other: String,
        #[command(flatten)]
        apply_flag: ApplyFlag,
    },
    /// Take an identity operation back
    Undo {
        operation: Id,
        #[command(flatten)]
        apply_flag: ApplyFlag,
    },
    /// Apply a preview
    Apply { operation: Id },
}

// The person to whom evidence or mentions are moved. Exactly one of the flags must be given.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Destination {
    /// An existing person
    #[arg(long, value_name = "PERSON")]
    target: Option<String>,
    /// A new person
    #[arg(long, value_name = "NAME")]
    display_name: Option<String>,
}

/// Builds a request about two people, who are named as on the command line.
async fn pair_request(
    session: &Session<'_>,
    verb: IdentityVerb,
    [source, target]: [&str; 2],
    apply_flag: &ApplyFlag,
) -> Result<IdentityRequest> {
    Ok(IdentityRequest {
        source_id: Some(session.person_to_change(source, apply_flag.yes).await?),
        target_id: Some(session.person_to_change(target, apply_flag.yes).await?),
        ..IdentityRequest::new(verb)
    })
}

/// Builds a request that moves the records with these `ids` to an existing or a new person.
async fn move_request(
    session: &Session<'_>,
    verb: IdentityVerb,
    ids: &[Id],
    to: &Destination,
    apply_flag: &ApplyFlag,
) -> Result<IdentityRequest> {
    let mut request = IdentityRequest {
        selected_ids: ids.to_vec(),
        display_name: to.display_name.clone(),
        ..IdentityRequest::new(verb)
    };
    if let Some(target) = &to.target {
        request.target_id = Some(session.person_to_change(target, apply_flag.yes).await?);
    }
    Ok(request)
}

/// Runs one of the identity commands of `kith people`.
pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    use IdentityVerb as Verb;
    let (request, apply_flag) = match command {
        Command::Merge { source, target, override_keep_apart, apply_flag } => {
            let request = pair_request(session, Verb::Merge, [source, target], apply_flag).await?;
            (IdentityRequest { override_keep_apart: *override_keep_apart, ..request }, apply_flag)
        }
        Command::Split { source, selected, to, apply_flag } => {
            let source_id = Some(session.person_to_change(source, apply_flag.yes).await?);
            (
                IdentityRequest {
                    source_id,
                    ..move_request(session, Verb::Split, selected, to, apply_flag).await?
                },
                apply_flag,
            )
        }
        Command::Assign { mentions, to, apply_flag } => {
            (move_request(session, Verb::Assign, mentions, to, apply_flag).await?, apply_flag)
        }
        Command::NotAPerson { entries, apply_flag } => {
            let mut request = IdentityRequest::new(Verb::NotAPerson);
            for entry in entries {
                request.selected_ids.push(session.person_to_change(entry, apply_flag.yes).await?);
            }
            (request, apply_flag)
        }
        Command::KeepApart { one, other, apply_flag } => {
            (pair_request(session, Verb::KeepApart, [one, other], apply_flag).await?, apply_flag)
        }
        Command::Undo { operation, apply_flag } => {
            (operation_request(Verb::Undo, *operation), apply_flag)
        }
        Command::Apply { operation } => {
            (operation_request(Verb::Apply, *operation), &ApplyFlag { yes: false })
        }
        Command::Decide { suggestion, decision } => {
            // An open suggestion is always at its first revision.
            let decision = SuggestionDecision { expected_revision: 1, decision: *decision };
            return write_and_print(
                session,
                Write::DecideSuggestion { id: *suggestion, decision },
                false,
            )
            .await;
        }
        Command::Dedupe => return dedupe(session).await,
        _ => return run_read(session, command).await,
    };
    write_and_print(session, Write::Identity(request), apply_flag.yes).await
}

/// Builds a request that applies or undoes an earlier operation.
fn operation_request(verb: IdentityVerb, operation: Id) -> IdentityRequest {
    IdentityRequest { operation_id: Some(operation), ..IdentityRequest::new(verb) }
}

/// Submits a command and prints the operation that results. With `then_apply`, the result is a
/// preview that is applied at once.
async fn write_and_print(session: &Session<'_>, command: Write, then_apply: bool) -> Result<()> {
    let kith = &session.kith;
    let caller = session.writer().await?;
    let mut written = kith.write(&caller, None, command).await?.body;
    if let (Written::Operation(preview), true) = (&written, then_apply) {
        written = kith
            .write(
                &caller,
                None,
                Write::Identity(operation_request(IdentityVerb::Apply, preview.id)),
            )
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
    let outcome = session.kith.people.dedupe(session.writer().await?.space).await?;
    session.print(&outcome.body, |lines, outcome| {
        lines.add(format!(
            "{} merged, {} suggested.",
            outcome.merged.len(),
            outcome.suggested.len()
        ));
        lines.section(
            "Merged; `kith people undo ID` takes one back",
            &outcome.merged,
            Lines::operation,
        );
        lines.section(
            "Suggested; answer with `kith people decide ID merge|separate`",
            &outcome.suggested,
            Lines::suggestion,
        );
    })
}

/// Runs the identity commands that change nothing. `run` handles all the others.
async fn run_read(session: &Session<'_>, command: &Command) -> Result<()> {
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
                &kith.people.resolve(caller, &clocks.moment(), &wanted).await?.body,
                |lines, found| {
                    let likely_note = if found.likely { "; there is a likely match" } else { "" };
                    lines.add(format!("{} ({}){likely_note}", found.status, found.reason));
                    found.candidates.iter().for_each(|person| lines.person(person));
                },
            )
        }
        Command::Mentions { outcome, page } => session.print_page(
            kith.people.mentions(caller, &page.listing(), *outcome).await?,
            |lines, mention| {
                lines.add(format!(
                    "{}  \"{}\" {} ({})",
                    mention.id, mention.quote, mention.outcome, mention.reason
                ));
                mention.candidates.iter().for_each(|candidate| {
                    lines.add(format!("    maybe {}  {}", candidate.id, candidate.display_name))
                });
            },
        ),
        Command::Evidence { person, page } => {
            let id = session.person_at(person, &page.listing().moment).await?;
            let page = kith.people.identity_evidence(caller, &page.listing(), id).await?;
            session.print_page(page, |lines, item| {
                lines.add(format!("{}  {}: {}", item.id, item.kind, item.label))
            })
        }
        Command::Suggestions(page) => session
            .print_page(kith.people.suggestions(caller, &page.listing()).await?, Lines::suggestion),
        Command::Operations(page) => session
            .print_page(kith.people.operations(caller, &page.listing()).await?, Lines::operation),
        _ => Ok(()),
    }
}
