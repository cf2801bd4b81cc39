//! `kith people`: lists and shows people. The subcommands that belong to another subject, such as
//! `forget` or `merge`, are passed on to that subject's module.

use anyhow::Result;
use clap::{Args, Subcommand};
use kith_domain::{
    Id,
    command::ErasureTarget,
    record::{Choices, TargetKind},
};
use kith_projections::{
    answer::PersonState,
    query::{DirectoryFilter, HistoryFilter, Sort},
};
use kith_service::TieFilter;

use super::{context, erasure, identity, notes, people_export};
use crate::{
    args::{ApplyFlag, ClockArgs, PageArgs},
    output::Lines,
    session::Session,
};

#[derive(Subcommand)]
#[command(after_help = "A PERSON is a name, a role such as \"my sister\", an address or an id.")]
pub enum Command {
    /// List or search people
    List(ListArgs),
    /// Show a profile
    Get {
        person: String,
        #[command(flatten)]
        clocks: ClockArgs,
    },
    /// List a person's interactions, newest first
    History {
        person: String,
        #[command(flatten)]
        page: PageArgs,
    },
    /// Erase a person, and all that derives from them, for good
    Forget {
        person: String,
        /// Also erase every message that is linked to them, or has their full name or address
        #[arg(long)]
        with_sources: bool,
        /// Also erase this record, which a preview offered; repeatable
        #[arg(long, value_name = "ID", value_delimiter = ',')]
        also: Vec<Id>,
        /// Also forget those who are known only from the messages that go
        #[arg(long)]
        with_companions: bool,
        /// Blank the names of files, folders and conversations that may name them
        #[arg(long)]
        blank_labels: bool,
        #[command(flatten)]
        apply_flag: ApplyFlag,
    },
    /// Export the directory as vCard or CSV, or everything held about a person as JSON
    Export(people_export::ExportArgs),
    /// List the chains of ties that lead from you to a person or an organization
    Introductions {
        #[arg(required_unless_present = "to_flag")]
        to: Option<String>,
        /// The same, as a flag
        #[arg(long = "to", value_name = "TO", conflicts_with = "to")]
        to_flag: Option<String>,
        #[command(flatten)]
        page: PageArgs,
    },
    /// List where a note conflicts with what you wrote
    Conflicts(PageArgs),
    /// Say that a claim is right, which settles its conflicts
    Affirm { claim: Id },
    /// Say why someone, or something about them, is missing from a brief
    Diagnose(context::DiagnoseArgs),
    /// Link older mentions and notes to the people known today, without reading any message again
    LinkExisting {
        /// Only say what would change
        #[arg(long)]
        preview: bool,
    },
    /// The same, and also admit and dismiss entries by today's rules
    RepairDirectory(ApplyFlag),
    #[command(flatten)]
    Identity(identity::Command),
}

#[derive(Args)]
pub struct ListArgs {
    /// Words that each begin a name, alias or identifier
    #[arg(long)]
    text: Option<String>,
    /// provisional, active or merged; repeatable
    #[arg(long)]
    state: Vec<PersonState>,
    /// What they are to the owner, such as sibling, colleague or "my sister"
    #[arg(long)]
    relationship: Option<String>,
    /// The name or id of an organization to which they are tied
    #[arg(long)]
    organization: Option<String>,
    /// Also those who have left that organization
    #[arg(long, visible_alias = "include-inactive", requires = "organization")]
    include_past: bool,
    /// Only pinned people
    #[arg(long)]
    pinned: bool,
    /// Only those who need review
    #[arg(long)]
    review: bool,
    /// name or recent
    #[arg(long)]
    sort: Option<Sort>,
    #[command(flatten)]
    page: PageArgs,
}

/// Runs a `kith people` command.
pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    match command {
        Command::List(args) => list(session, args).await,
        Command::Forget {
            person,
            with_sources,
            also,
            with_companions,
            blank_labels,
            apply_flag,
        } => {
            let id = session.person_to_change(person, apply_flag.yes).await?;
            let target = ErasureTarget { kind: TargetKind::Person, id: id.to_string() };
            let choices = Choices {
                also: also.clone(),
                with_companions: *with_companions,
                blank_labels: *blank_labels,
            };
            erasure::erase(session, target, *with_sources, choices, apply_flag).await
        }
        Command::Export(args) => people_export::run(session, args).await,
        Command::Introductions { to, to_flag, page } => {
            notes::introductions(
                session,
                to.as_deref().or(to_flag.as_deref()).unwrap_or_default(),
                page,
            )
            .await
        }
        Command::Conflicts(page) => notes::conflicts(session, page).await,
        Command::Affirm { claim } => notes::affirm(session, *claim).await,
        Command::Diagnose(args) => context::diagnose(session, args).await,
        Command::LinkExisting { preview } => relink(session, false, !preview).await,
        Command::RepairDirectory(apply_flag) => relink(session, true, apply_flag.yes).await,
        Command::Identity(command) => identity::run(session, command).await,
        Command::Get { person, clocks } => show_profile(session, person, clocks).await,
        Command::History { person, page } => history(session, person, page).await,
    }
}

async fn list(session: &Session<'_>, args: &ListArgs) -> Result<()> {
    let filter = DirectoryFilter {
        text: args.text.clone(),
        states: args.state.clone(),
        relationship: None,
        pinned: args.pinned.then_some(true),
        review: args.review.then_some(true),
        sort: args.sort,
    };
    let caller = session.reader().await?;
    let ties = TieFilter {
        organization: args.organization.clone(),
        include_past: args.include_past,
        relationship: args.relationship.clone(),
    };
    let page = session
        .kith
        .people
        .directory_by_ties(&caller, &args.page.listing(), &filter, &ties)
        .await?;
    session.print_page(page, Lines::person)
}

async fn show_profile(session: &Session<'_>, person: &str, clocks: &ClockArgs) -> Result<()> {
    let id = session.person_at(person, &clocks.moment()).await?;
    let profile =
        session.kith.people.profile(&session.reader().await?, &clocks.moment(), id).await?;
    session.print(&profile.body, |lines, profile| {
        lines.identified_person(&profile.person);
        lines.section("Relationships", &profile.relationships, Lines::assertion);
        lines.section("Facts", &profile.facts, Lines::assertion);
        lines.section("Commitments", &profile.commitments, Lines::assertion);
        lines.section("History", &profile.history, Lines::interaction);
        lines.section("Merged automatically", &profile.automatic_merges, Lines::operation);
        lines.section("Possible duplicates", &profile.merge_suggestions, Lines::suggestion);
        lines.add("");
        lines.add(&profile.coverage.note);
        if !profile.more.is_empty() {
            let sections = profile.more.join(", ");
            lines.add(format!(
                "There is more in {sections}; `kith replay --person {id}` prints all."
            ));
        }
    })
}

async fn history(session: &Session<'_>, person: &str, page: &PageArgs) -> Result<()> {
    let id = session.person_at(person, &page.listing().moment).await?;
    let caller = session.reader().await?;
    let filter = HistoryFilter::default();
    let history = session.kith.people.history(&caller, &page.listing(), id, &filter).await?;
    session.print(&history.body, |lines, history| {
        history.items.iter().for_each(|interaction| lines.interaction(interaction));
        lines.add(&history.coverage.note);
        lines.more(&history.next_cursor);
    })
}

/// Runs `link-existing`, or with `repairs` runs `repair-directory`. Without `applies` it only
/// prints what would change.
async fn relink(session: &Session<'_>, repairs: bool, applies: bool) -> Result<()> {
    let outcome =
        session.kith.people.relink(session.writer().await?.space, repairs, applies).await?;
    session.print(&outcome, |lines, outcome| {
        let changed: Vec<_> =
            outcome.changed.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
        lines.add(match (changed.join(", "), applies) {
            (none, _) if none.is_empty() => {
                format!("Looked at {} records; none needs a change.", outcome.examined)
            }
            (some, true) => format!("Looked at {} records, and changed: {some}.", outcome.examined),
            (some, false) if repairs => {
                format!("This would change: {some}. Add --yes to apply it.")
            }
            (some, false) => format!("This would change: {some}."),
        });
    })
}
