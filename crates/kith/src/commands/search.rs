//! `kith search`: finds passages, assertions and interactions, and prints them with the matching
//! words marked.

use anyhow::Result;
use clap::Args;
use kith_domain::record::Author;
use kith_service::{Hit, HitKind, Hits, Matching, NewSearch};

use crate::{args::ClockArgs, output::Lines, session::Session};

#[derive(Args)]
pub struct Arguments {
    /// Words or a question, with no operators
    #[arg(required = true)]
    text: Vec<String>,
    /// Find only what is by, to or about this person; repeatable
    #[arg(long, value_name = "ID")]
    person: Vec<String>,
    /// Find only this kind: passage, assertion or interaction; repeatable
    #[arg(long, value_delimiter = ',')]
    kind: Vec<HitKind>,
    /// From this date on
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Before this date
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// In an organization's space: the one matter whose memories may be found
    #[arg(long)]
    matter: Option<String>,
    /// Results to show, at most 100
    #[arg(long, default_value_t = 10, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=100))]
    limit: usize,
    /// Where the page before ended
    #[arg(long, allow_hyphen_values = true)]
    cursor: Option<String>,
    #[command(flatten)]
    clocks: ClockArgs,
}

/// Prints one page of results.
pub async fn run(session: &Session<'_>, args: &Arguments) -> Result<()> {
    let search = NewSearch {
        text: args.text.join(" "),
        person_ids: session.people_at(&args.person, &args.clocks.moment()).await?,
        kinds: args.kind.clone(),
        since: args.since.clone(),
        until: args.until.clone(),
        matter: args.matter.clone(),
        limit: Some(args.limit),
        cursor: args.cursor.clone(),
    };
    let hits = session
        .kith
        .recall
        .search(&session.reader().await?, &args.clocks.moment(), &search)
        .await?;
    session.print(&hits.body, describe)
}

fn describe(lines: &mut Lines, hits: &Hits) {
    for hit in &hits.items {
        lines.add(heading(hit));
        lines.add_marked("    ", &hit.text, hit.highlights.iter().map(|mark| mark.start..mark.end));
    }
    if hits.items.is_empty() {
        lines.add("None found.");
    }
    if hits.matching == Matching::Words {
        lines.add("This search went by words alone; `kith status` says why.");
    } else if hits.pending > 0 {
        lines.add(format!(
            "{} passages have no vector yet, and were matched by words alone.",
            hits.pending
        ));
    }
    lines.more(&hits.next_cursor);
}

/// The line above a hit: its date, who said it (or its kind, if it has no author), and its id.
fn heading(hit: &Hit) -> String {
    let day = hit.occurred_at.as_deref().and_then(|time| time.get(..10)).unwrap_or("no date");
    let who = match (hit.role, &hit.speaker) {
        (Some(Author::Owner), _) => "you".into(),
        (Some(Author::Assistant), _) => "the assistant".into(),
        (Some(Author::Other), speaker) => speaker.clone().unwrap_or("someone else".into()),
        (None, _) => hit.kind.to_string(),
    };
    let borrowed = if hit.borrowed { ", quoting" } else { "" };
    let outdated = hit.outdated.map(|how| format!(" ({how} since)")).unwrap_or_default();
    format!("{day}  {who}{borrowed}{outdated}  {}", hit.id)
}
