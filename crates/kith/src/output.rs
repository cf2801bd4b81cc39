//! Printing for people and for programs.

use std::{
    collections::BTreeMap,
    io::{ErrorKind, Write},
    ops::Range,
};

use anyhow::Result;
use kith_domain::{
    dates::Holds,
    normalise,
    record::{Freshness, Status},
};
use kith_projections::answer::{
    Assertion, Detail, IdentifiedPerson, Interaction, Operation, Person, Suggestion,
};
use serde::Serialize;

/// Makes stored text safe for a terminal: escape codes and direction overrides are spelled out.
pub fn plain(text: &str) -> String {
    let spell = |c: char| match c {
        // Joiners shape words in Persian and Indic scripts, and emoji.
        '\u{200c}' | '\u{200d}' => c.to_string(),
        c if c.is_control() || normalise::is_invisible(c) => c.escape_default().to_string(),
        c => c.to_string(),
    };
    text.chars().map(spell).collect()
}

/// JSON in which the characters that a terminal would act on are escapes. It still means the same.
fn escaped(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        match c != '\n' && (c.is_control() || normalise::is_invisible(c)) {
            true => safe += &format!("\\u{:04x}", u32::from(c)),
            false => safe.push(c),
        }
    }
    safe
}

/// Lines for people. Each is escaped as it is added.
#[derive(Default)]
pub struct Lines(String);

impl Lines {
    pub fn add(&mut self, line: impl AsRef<str>) {
        self.0 += &plain(line.as_ref());
        self.0.push('\n');
    }

    /// Adds a text on one line. In a terminal, the `marks` in it are bold and coloured.
    pub fn add_marked(
        &mut self,
        indent: &str,
        text: &str,
        marks: impl Iterator<Item = Range<usize>>,
    ) {
        let flat = text.replace(['\n', '\r', '\t'], " ");
        let mut line = String::new();
        let mut done = 0;
        for mark in marks {
            line += &plain(&flat[done..mark.start]);
            line += &console::style(plain(&flat[mark.clone()])).bold().yellow().to_string();
            done = mark.end;
        }
        line += &plain(&flat[done..]);
        let words: Vec<&str> = line.split(' ').filter(|word| !word.is_empty()).collect();
        self.0 += &format!("{indent}{}\n", words.join(" "));
    }

    /// A heading and its items, or nothing if there are none.
    pub fn section<T>(&mut self, heading: &str, items: &[T], show: impl Fn(&mut Lines, &T)) {
        if !items.is_empty() {
            self.add("");
            self.add(heading);
            items.iter().for_each(|item| show(self, item));
        }
    }

    pub fn person(&mut self, person: &Person) {
        let pin = if person.pinned { ", pinned" } else { "" };
        let merged = person.merged_into.map(|id| format!(" into {id}")).unwrap_or_default();
        self.add(format!("{}  {} ({}{merged}{pin})", person.id, person.display_name, person.state));
    }

    pub fn identified_person(&mut self, person: &IdentifiedPerson) {
        self.person(&person.person);
        for held in person.identifiers.iter().filter(|id| id.value != person.person.display_name) {
            let period = period(&held.valid_from, &held.valid_to).map(|p| format!(", {p}"));
            let kind = held.kind;
            let value = &held.value;
            let how = held.verification;
            self.add(format!("    {kind} {value} ({how}{})", period.unwrap_or_default()));
        }
    }

    pub fn assertion(&mut self, claim: &Assertion) {
        let mut notes = Vec::from_iter(period(&claim.valid_from, &claim.valid_to));
        let mut about = String::new();
        match &claim.detail {
            Detail::Commitment { state, due, .. } => {
                notes.push(state.to_string());
                notes.extend(due.as_ref().map(|due| format!("due {due}")));
            }
            Detail::Fact { subject, .. } if !claim.statement.contains(&subject.label) => {
                about = format!("{}: ", subject.label);
            }
            _ => {}
        }
        let flags = [
            (claim.status == Status::Retracted, "retracted"),
            (claim.status == Status::Active && claim.holds == Holds::No, "not true at this time"),
            (claim.holds == Holds::Maybe, "maybe true at this time"),
            (claim.freshness == Freshness::LastKnown, "last known"),
        ];
        notes.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()));
        let notes =
            if notes.is_empty() { String::new() } else { format!(" [{}]", notes.join("; ")) };
        self.add(format!("  {about}{}{notes}", claim.statement));
    }

    /// An assertion with who recorded it, when, and on what evidence.
    pub fn cited_assertion(&mut self, claim: &Assertion) {
        self.assertion(claim);
        let Assertion { id, revision, cause, actor, recorded_at, position, .. } = claim;
        self.add(format!(
            "      {id} revision {revision}, {cause} by the {actor} at {recorded_at} (position {position})"
        ));
        for cited in &claim.evidence {
            self.add(format!("      evidence: \"{}\" (source {})", cited.quote, cited.source_id));
        }
    }

    pub fn interaction(&mut self, event: &Interaction) {
        let who: Vec<_> =
            event.participants.iter().map(|p| format!("{} ({})", p.label, p.role)).collect();
        let when = event.occurred_at.as_deref().unwrap_or("date unknown");
        let retracted = if event.status == Status::Retracted { ", retracted" } else { "" };
        self.add(format!(
            "  {when}  {} [{}{retracted}]: {}",
            event.kind,
            event.attribution,
            who.join(", ")
        ));
        event.summary.iter().for_each(|summary| self.add(format!("      {summary}")));
    }

    pub fn operation(&mut self, done: &Operation) {
        let automatic = if done.automatic { ", automatic" } else { "" };
        self.add(format!("{}  {} ({}{automatic})", done.id, done.operation, done.state));
        done.people
            .iter()
            .for_each(|person| self.add(format!("    {}  {}", person.id, person.display_name)));
        self.counts(if done.erasure.is_some() { "goes" } else { "covers" }, &done.counts);
        if let Some(erasure) = &done.erasure {
            self.counts("stays", &erasure.stays);
            erasure.receipt.iter().for_each(|receipt| {
                self.add(format!("    receipt signature: {}", receipt.signature))
            });
        }
    }

    fn counts(&mut self, label: &str, counts: &BTreeMap<String, usize>) {
        let counts = counts.iter().filter(|(_, count)| **count > 0);
        let counts: Vec<_> =
            counts.map(|(kind, count)| format!("{} {count}", kind.replace('_', " "))).collect();
        self.add(format!(
            "    {label}: {}",
            if counts.is_empty() { "nothing".into() } else { counts.join(", ") }
        ));
    }

    pub fn suggestion(&mut self, pair: &Suggestion) {
        self.add(format!(
            "{}  {} may be {} ({})",
            pair.id, pair.source.display_name, pair.target.display_name, pair.reason
        ));
    }

    pub fn more(&mut self, next_cursor: &Option<String>) {
        next_cursor.iter().for_each(|cursor| self.add(format!("More: add --cursor {cursor}")));
    }
}

fn period(from: &Option<String>, to: &Option<String>) -> Option<String> {
    match (from, to) {
        (Some(from), Some(to)) => Some(format!("{from} to {to}")),
        (Some(from), None) => Some(format!("since {from}")),
        (None, Some(to)) => Some(format!("until {to}")),
        (None, None) => None,
    }
}

/// Prints a value as JSON, or as `describe` puts it.
pub fn print<T: Serialize>(
    json: bool,
    value: &T,
    describe: impl FnOnce(&mut Lines, &T),
) -> Result<()> {
    let mut lines = Lines::default();
    if json {
        lines.0 = escaped(&serde_json::to_string_pretty(value)?) + "\n";
    } else {
        describe(&mut lines, value);
    }
    match std::io::stdout().write_all(lines.0.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
