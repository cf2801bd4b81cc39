//! `kith people`: looking people up.

use anyhow::Result;
use clap::{Args, Subcommand};
use kith_domain::{
    Id, Sensitivity,
    command::ErasureTarget,
    record::{Choices, TargetKind},
};
use kith_projections::{
    answer::PersonState,
    query::{DirectoryFilter, HistoryFilter, Sort},
};
use kith_service::{Listing, Moment, TieFilter};

use super::{Session, erasure, identity, notes, recall};
use crate::{
    cli::Clocks,
    output::{self, Lines},
};

#[derive(Subcommand)]
#[command(after_help = "A PERSON is a name, a role such as \"my sister\", an address or an id.")]
pub enum Command {
    /// List or search people
    List(List),
    /// Show a profile
    Get {
        person: String,
        #[command(flatten)]
        clocks: Clocks,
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
        go: identity::Go,
    },
    /// Print everything held about a person, as JSON
    Export { person: String },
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
    Diagnose(recall::Diagnose),
    /// Link older mentions and notes to the people known today, without reading any message again
    LinkExisting {
        /// Only say what would change
        #[arg(long)]
        preview: bool,
    },
    /// The same, and also admit and dismiss entries by today's rules
    RepairDirectory(identity::Go),
    #[command(flatten)]
    Identity(identity::Command),
}

#[derive(Args)]
pub struct List {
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

#[derive(Args)]
pub struct PageArgs {
    #[command(flatten)]
    clocks: Clocks,
    /// Items to show, at most 100 [default: 50]
    #[arg(long, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=100))]
    limit: Option<usize>,
    /// Where the page before ended
    #[arg(long, allow_hyphen_values = true)]
    cursor: Option<String>,
}

impl PageArgs {
    pub fn listing(&self) -> Listing {
        Listing { moment: self.clocks.moment(), cursor: self.cursor.clone(), limit: self.limit }
    }
}

pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    match command {
        Command::List(asked) => list(session, asked).await,
        Command::Forget { person, with_sources, also, with_companions, blank_labels, go } => {
            let id = session.person_to_change(person, go.yes).await?;
            let target = ErasureTarget { kind: TargetKind::Person, id: id.to_string() };
            let choices = Choices {
                also: also.clone(),
                with_companions: *with_companions,
                blank_labels: *blank_labels,
            };
            erasure::erase(session, target, *with_sources, choices, go).await
        }
        Command::Export { person } => {
            let id = session.person_at(person, &Moment::now(Sensitivity::Restricted)).await?;
            let held = session.kith.export_person(session.reader().await?.space, id).await?;
            output::print(true, &held, |_, _| ())
        }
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
        Command::Diagnose(asked) => recall::diagnose(session, asked).await,
        Command::LinkExisting { preview } => relink(session, false, !preview).await,
        Command::RepairDirectory(go) => relink(session, true, go.yes).await,
        Command::Identity(command) => identity::run(session, command).await,
        Command::Get { person, clocks } => get(session, person, clocks).await,
        Command::History { person, page } => history(session, person, page).await,
    }
}

async fn list(session: &Session<'_>, asked: &List) -> Result<()> {
    let filter = DirectoryFilter {
        text: asked.text.clone(),
        states: asked.state.clone(),
        relationship: None,
        pinned: asked.pinned.then_some(true),
        review: asked.review.then_some(true),
        sort: asked.sort,
    };
    let caller = session.reader().await?;
    let ties = TieFilter {
        organization: asked.organization.clone(),
        include_past: asked.include_past,
        relationship: asked.relationship.clone(),
    };
    let page =
        session.kith.directory_by_ties(&caller, &asked.page.listing(), &filter, &ties).await?;
    session.print_page(page, Lines::person)
}

async fn get(session: &Session<'_>, person: &str, clocks: &Clocks) -> Result<()> {
    let id = session.person_at(person, &clocks.moment()).await?;
    let profile = session.kith.profile(&session.reader().await?, &clocks.moment(), id).await?;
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
    let history = session.kith.history(&caller, &page.listing(), id, &filter).await?;
    session.print(&history.body, |lines, history| {
        history.items.iter().for_each(|interaction| lines.interaction(interaction));
        lines.add(&history.coverage.note);
        lines.more(&history.next_cursor);
    })
}

async fn relink(session: &Session<'_>, repairs: bool, applies: bool) -> Result<()> {
    let done = session.kith.relink(session.writer().await?.space, repairs, applies).await?;
    session.print(&done, |lines, done| {
        let changed: Vec<_> =
            done.changed.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
        lines.add(match (changed.join(", "), applies) {
            (none, _) if none.is_empty() => {
                format!("Looked at {} records; none needs a change.", done.examined)
            }
            (some, true) => format!("Looked at {} records, and changed: {some}.", done.examined),
            (some, false) if repairs => {
                format!("This would change: {some}. Add --yes to apply it.")
            }
            (some, false) => format!("This would change: {some}."),
        });
    })
}
