//! `kith promotions` and `kith rooms`.

use anyhow::Result;
use clap::Subcommand;
use kith_domain::{
    Id,
    command::{Command, NewPromotion, PromotionDecision, PromotionVerdict, RoomFactChange},
    record::Audience,
};
use kith_projections::answer::{Promotion, RoomPerson};

use super::{Session, people::PageArgs};
use crate::{cli::Clocks, output::Lines};

#[derive(Subcommand)]
pub enum Promotions {
    /// List the promotions into and out of a space
    List(PageArgs),
    /// Propose that a memory be copied to another space
    Propose {
        assertion: Id,
        /// The other space's name
        #[arg(long)]
        to: String,
        #[arg(long)]
        matter: Option<String>,
    },
    /// Approve or reject one in its target, or withdraw it in its origin
    Decide {
        id: Id,
        /// approve, reject or withdraw
        decision: PromotionVerdict,
    },
}

#[derive(Subcommand)]
pub enum Rooms {
    /// List the people of chat rooms
    People {
        #[arg(long)]
        platform: Option<String>,
        #[arg(long)]
        community: Option<String>,
        #[arg(long)]
        user: Option<String>,
        #[command(flatten)]
        page: PageArgs,
    },
    /// Print all of a person's facts; with --json, this is their export
    Show {
        id: Id,
        #[command(flatten)]
        clocks: Clocks,
    },
    /// Edit a fact; `kith erasure room-fact` and `room-person` delete
    Edit {
        id: Id,
        /// The revision that `show` gave
        #[arg(long)]
        revision: u32,
        #[arg(long)]
        statement: Option<String>,
        /// community, channel or operator
        #[arg(long)]
        audience: Option<Audience>,
    },
}

fn describe(lines: &mut Lines, one: &Promotion) {
    let space = one.space.as_deref().unwrap_or("(erased)");
    let words = one.statement.as_deref().unwrap_or_default();
    lines.add(format!("{}  {}  {} {space}  {words}", one.id, one.state, one.direction).trim_end());
}

pub async fn promotions(session: &Session<'_>, command: &Promotions) -> Result<()> {
    let kith = &session.kith;
    let written = match command {
        Promotions::List(page) => {
            return session.print_page(
                kith.promotions(&session.reader().await?, &page.listing(), None).await?,
                describe,
            );
        }
        Promotions::Propose { assertion, to, matter } => {
            let new = NewPromotion {
                assertion_id: *assertion,
                target: to.clone(),
                matter: matter.clone(),
            };
            kith.propose_promotion(&session.writer().await?, None, new).await?
        }
        Promotions::Decide { id, decision } => {
            let asked = PromotionDecision {
                decision: *decision,
                subject: None,
                matter: None,
                sensitivity: None,
            };
            kith.decide_promotion(&session.writer().await?, None, *id, asked).await?
        }
    };
    session.print(&written.body, describe)
}

fn name(lines: &mut Lines, one: &RoomPerson) {
    let shown = one.display_name.as_deref().unwrap_or_default();
    lines.add(
        format!("{}  {} {} {}  {shown}", one.id, one.platform, one.community, one.user).trim_end(),
    );
}

pub async fn rooms(session: &Session<'_>, command: &Rooms) -> Result<()> {
    let kith = &session.kith;
    match command {
        Rooms::People { platform, community, user, page } => {
            let wanted = [platform, community, user].map(Option::as_deref);
            session.print_page(
                kith.room_people(&session.reader().await?, &page.listing(), wanted).await?,
                name,
            )
        }
        Rooms::Show { id, clocks } => {
            let export = kith.room_person(&session.reader().await?, &clocks.moment(), *id).await?;
            session.print(&export.body, |lines, export| {
                name(lines, &export.person);
                for fact in &export.facts {
                    let replaced = if fact.replaced_by.is_some() { "  (replaced)" } else { "" };
                    lines.add(format!(
                        "  {} r{}  {}  {}{replaced}",
                        fact.id, fact.revision, fact.audience, fact.statement
                    ));
                }
            })
        }
        Rooms::Edit { id, revision, statement, audience } => {
            let change = RoomFactChange {
                expected_revision: *revision,
                statement: statement.clone(),
                audience: *audience,
                kind: None,
                confidence: None,
                expires_at: None,
            };
            let written = kith
                .write(&session.writer().await?, None, Command::EditRoomFact(*id, change))
                .await?;
            session.print(&written.body, |lines, _| lines.add(format!("Edited {id}")))
        }
    }
}
