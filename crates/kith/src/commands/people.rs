//! `kith people`: looking people up.

use anyhow::Result;
use clap::{Args, Subcommand};
use kith_domain::{
    Id,
    command::ErasureTarget,
    record::{Predicate, TargetKind},
};
use kith_projections::{
    answer::PersonState,
    query::{DirectoryFilter, HistoryFilter, Sort},
};
use kith_service::Listing;

use super::{Session, erasure, identity, recall};
use crate::{
    cli::Clocks,
    output::{self, Lines},
};

#[derive(Subcommand)]
pub enum Command {
    /// List or search people
    List(List),
    /// Show a profile
    Get {
        id: Id,
        #[command(flatten)]
        clocks: Clocks,
    },
    /// List a person's interactions, newest first
    History {
        id: Id,
        #[command(flatten)]
        page: PageArgs,
    },
    /// Erase a person, and all that derives from them, for good
    Forget {
        id: Id,
        /// Also erase every message that names them or that they took part in
        #[arg(long)]
        with_sources: bool,
        #[command(flatten)]
        go: identity::Go,
    },
    /// Print everything held about a person, as JSON
    Export { id: Id },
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
    /// What they are to the owner, such as sibling or colleague
    #[arg(long)]
    relationship: Option<Predicate>,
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
        Command::Forget { id, with_sources, go } => {
            let target = ErasureTarget { kind: TargetKind::Person, id: id.to_string() };
            erasure::erase(session, target, *with_sources, go).await
        }
        Command::Export { id } => {
            let held = session.kith.export_person(session.reader().await?.space, *id).await?;
            output::print(true, &held, |_, _| ())
        }
        Command::Diagnose(asked) => recall::diagnose(session, asked).await,
        Command::LinkExisting { preview } => relink(session, false, !preview).await,
        Command::RepairDirectory(go) => relink(session, true, go.yes).await,
        Command::Identity(command) => identity::run(session, command).await,
        Command::Get { id, clocks } => get(session, *id, clocks).await,
        Command::History { id, page } => history(session, *id, page).await,
    }
}

async fn list(session: &Session<'_>, asked: &List) -> Result<()> {
    let filter = DirectoryFilter {
        text: asked.text.clone(),
        states: asked.state.clone(),
        relationship: asked.relationship,
        pinned: asked.pinned.then_some(true),
        review: asked.review.then_some(true),
        sort: asked.sort,
    };
    let caller = session.reader().await?;
    let page = session.kith.directory(&caller, &asked.page.listing(), &filter).await?;
    session.print_page(page, Lines::person)
}

async fn get(session: &Session<'_>, id: Id, clocks: &Clocks) -> Result<()> {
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

async fn history(session: &Session<'_>, id: Id, page: &PageArgs) -> Result<()> {
    let (caller, filter) = (session.reader().await?, HistoryFilter::default());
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
