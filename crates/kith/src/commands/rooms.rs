//! `kith rooms`: lets an operator see and edit what a bot remembers of the people in chat rooms.

use anyhow::Result;
use clap::Subcommand;
use kith_domain::{
    Id,
    command::{Command as Write, RoomFactChange},
    record::Audience,
};
use kith_projections::answer::RoomPerson;

use crate::{
    args::{ClockArgs, PageArgs},
    output::Lines,
    session::Session,
};

#[derive(Subcommand)]
pub enum Command {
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
        clocks: ClockArgs,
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

fn describe_person(lines: &mut Lines, person: &RoomPerson) {
    let name = person.display_name.as_deref().unwrap_or_default();
    lines.add(
        format!("{}  {} {} {}  {name}", person.id, person.platform, person.community, person.user)
            .trim_end(),
    );
}

/// Runs a `kith rooms` command.
pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    let kith = &session.kith;
    match command {
        Command::People { platform, community, user, page } => {
            let filter = [platform, community, user].map(Option::as_deref);
            session.print_page(
                kith.sharing.room_people(&session.reader().await?, &page.listing(), filter).await?,
                describe_person,
            )
        }
        Command::Show { id, clocks } => {
            let export =
                kith.sharing.room_person(&session.reader().await?, &clocks.moment(), *id).await?;
            session.print(&export.body, |lines, export| {
                describe_person(lines, &export.person);
                for fact in &export.facts {
                    let replaced = if fact.replaced_by.is_some() { "  (replaced)" } else { "" };
                    lines.add(format!(
                        "  {} r{}  {}  {}{replaced}",
                        fact.id, fact.revision, fact.audience, fact.statement
                    ));
                }
            })
        }
        Command::Edit { id, revision, statement, audience } => {
            let change = RoomFactChange {
                expected_revision: *revision,
                statement: statement.clone(),
                audience: *audience,
                kind: None,
                confidence: None,
                expires_at: None,
            };
            let written = kith
                .write(&session.writer().await?, None, Write::EditRoomFact(*id, change))
                .await?;
            session.print(&written.body, |lines, _| lines.add(format!("Edited {id}")))
        }
    }
}
