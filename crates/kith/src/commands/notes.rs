//! `kith note` and `kith agenda`, and the `introductions`, `conflicts` and `affirm` commands of
//! `kith people`.

use std::{io, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use kith_domain::{
    Id, Sensitivity,
    command::{Command, Correction, CorrectionKind, Note},
};
use kith_projections::answer::Noted;
use kith_service::{AgendaWindow, Moment};

use crate::{
    args::{ClockArgs, PageArgs},
    output::Lines,
    session::{Session, print_candidates},
};

#[derive(Args)]
pub struct NoteArguments {
    /// The words to keep, or a whole note as a JSON object. With neither, or with -, it is read from standard input
    #[arg(conflicts_with = "file")]
    text: Option<String>,
    /// A file that holds the note
    #[arg(long, short)]
    file: Option<PathBuf>,
    /// Someone whom the words are about, who is added if they are new; repeatable
    #[arg(long, value_name = "NAME")]
    person: Vec<String>,
    /// When it was said [default: now]
    #[arg(long, value_name = "TIME")]
    said_at: Option<String>,
}

#[derive(Args)]
pub struct AgendaArguments {
    /// How many days after today to look for birthdays and due dates [default: 14]
    #[arg(long, value_name = "N")]
    days: Option<usize>,
    /// After how many days without an interaction contact has lapsed [default: 90]
    #[arg(long, value_name = "N")]
    lapsed_days: Option<usize>,
    #[command(flatten)]
    clocks: ClockArgs,
}

/// Reads the note from the argument, the file or standard input. Text that starts with `{` is a
/// whole note in JSON, and any other text is the words to keep.
fn read_note(args: &NoteArguments) -> Result<Note> {
    let text = match (args.text.as_deref(), &args.file) {
        (_, Some(path)) => {
            std::fs::read_to_string(path).context("cannot read the note's file as UTF-8 text")?
        }
        (None | Some("-"), None) => {
            io::read_to_string(io::stdin()).context("cannot read the note as UTF-8 text")?
        }
        (Some(text), None) => text.to_owned(),
    };
    let text = text.trim_start_matches('\u{feff}').trim();
    let mut note = match text.starts_with('{') {
        true => serde_json::from_str(text).context("the note is not valid")?,
        false if text.contains("\"said\":") => anyhow::bail!(
            "this looks like a note in JSON with something before it, such as a code fence or a comment; \
             it must begin with `{{`"
        ),
        false => Note { said: text.to_owned(), ..Note::default() },
    };
    note.said_at = args.said_at.clone().or(note.said_at);
    let named = args
        .person
        .iter()
        .map(|name| kith_domain::command::NotePerson { name: name.clone(), ..Default::default() });
    note.people.extend(named);
    Ok(note)
}

fn describe(lines: &mut Lines, noted: &Noted) {
    lines.add(format!("Stored as source {}.", noted.source_id));
    lines.section("People", &noted.people, |lines, person| {
        let likely_note = if person.likely { " (a likely match)" } else { "" };
        let name = person.display_name.as_ref().unwrap_or(&person.name);
        lines.add(format!("  {}  {}: {name}{likely_note}", person.person_id, person.outcome));
    });
    for (heading, records) in [("Formed", &noted.formed), ("Still open", &noted.still_open)] {
        lines.section(heading, records, |lines, record| {
            let outcome = record.outcome.map(|outcome| format!("{outcome}: ")).unwrap_or_default();
            lines.add(format!("  {}  {outcome}{}", record.id, record.statement));
        });
    }
}

/// Stores a note, and prints what was formed from it. The space is created if it is new.
pub async fn note(session: &Session<'_>, args: &NoteArguments) -> Result<()> {
    let space = session.named_space()?;
    let note = read_note(args)?;
    session.kith.access.ensure_space(&space).await?;
    let noted = session
        .kith
        .messages
        .note(&session.writer().await?, None, note)
        .await
        .map_err(print_candidates)?;
    session.print(&noted.body, describe)
}

/// Prints coming birthdays, open promises and the people with whom contact has lapsed.
pub async fn agenda(session: &Session<'_>, args: &AgendaArguments) -> Result<()> {
    let window = AgendaWindow { days: args.days, lapsed_days: args.lapsed_days };
    let agenda =
        session.kith.people.agenda(&session.reader().await?, &args.clocks.moment(), window).await?;
    session.print(&agenda.body, |lines, agenda| {
        lines.add(format!("Agenda for {}", agenda.today));
        lines.section("Birthdays", &agenda.birthdays, |lines, birthday| {
            let age = birthday.age.map(|age| format!(" turns {age}")).unwrap_or_default();
            lines.add(format!("  {}  {}{age}", birthday.date, birthday.person.display_name));
        });
        lines.section("Open promises", &agenda.commitments, Lines::assertion);
        lines.section("Not in touch", &agenda.lapsed, |lines, lapsed| {
            lines.add(format!("  {}, since {}", lapsed.person.display_name, lapsed.last_contact));
        });
        if agenda.birthdays.is_empty() && agenda.commitments.is_empty() && agenda.lapsed.is_empty()
        {
            lines.add("There is nothing to act on.");
        } else if agenda.truncated {
            lines.add("There is more than fits here.");
        }
    })
}

/// Prints the chains of relationships from the owner to `to`, a person or an organization.
pub async fn introductions(session: &Session<'_>, to: &str, page: &PageArgs) -> Result<()> {
    let caller = session.reader().await?;
    let chains = session
        .kith
        .people
        .introductions(&caller, &page.listing(), to)
        .await
        .map_err(print_candidates)?;
    session.print_page(chains, |lines, chain| {
        lines.add(if chain.path.len() == 1 {
            "Directly:".into()
        } else {
            format!("In {} steps:", chain.path.len())
        });
        chain.path.iter().for_each(|tie| lines.cited_assertion(tie));
    })
}

/// Prints each claim from a note that conflicts with what the owner wrote.
pub async fn conflicts(session: &Session<'_>, page: &PageArgs) -> Result<()> {
    let conflicts =
        session.kith.people.conflicts(&session.reader().await?, &page.listing()).await?;
    session.print_page(conflicts, |lines, conflict| {
        conflict
            .written
            .iter()
            .for_each(|own| lines.add(format!("{}  You wrote: {}", own.id, own.statement)));
        let end = conflict
            .noted
            .valid_to
            .as_ref()
            .map(|end| format!(", until {end}"))
            .unwrap_or_default();
        lines.add(format!("{}  A note says: {}{end}", conflict.noted.id, conflict.noted.statement));
        lines.add("");
    })
}

/// Affirms a claim at its current revision.
pub async fn affirm(session: &Session<'_>, claim: Id) -> Result<()> {
    let caller = session.writer().await?;
    let current = session
        .kith
        .people
        .assertion(&caller, &Moment::now(Sensitivity::Restricted), claim)
        .await?
        .body;
    let correction = Correction::of(claim, current.assertion.revision, CorrectionKind::Affirm);
    let written =
        session.kith.write(&caller, None, Command::CorrectAssertion(Box::new(correction))).await?;
    session.print(&written.body, |lines, _| {
        lines.add(format!("Affirmed: {}", current.assertion.statement))
    })
}
