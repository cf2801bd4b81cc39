//! Support for the unit tests of the rules, which give a text and a summary of what it yields.

use itertools::Itertools;
use kith_domain::{
    command::{Finding, Findings, Found, Stance, Who},
    record::Author,
};

use crate::message::Message;

/// A chat message that the owner sent on Monday 4 March 2024.
pub fn from_owner(text: &str) -> Message<'_> {
    let at = "2024-03-04T12:00:00Z".parse().unwrap();
    Message { text, author: Author::Owner, channel: None, at, timezone: None, passages: &[] }
}

/// Asserts what the built-in extractor finds in each of the owner's texts.
#[track_caller]
pub fn check(rows: &[(&str, &str)]) {
    check_from(Author::Owner, rows);
}

/// Asserts what the built-in extractor finds in each text by an author.
#[track_caller]
pub fn check_from(author: Author, rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|(text, expected)| {
        let findings = Message { author, ..from_owner(text) }.extract();
        let found = findings.found.iter().map(|one| summary(text, &findings, one)).join("; ");
        (found != *expected).then(|| format!("{text} => {found}"))
    });
    let wrong = wrong.collect_vec();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// One finding in a few words. A "?" marks one that counts only if it changes a stored claim. Most
/// clauses in the past tense yield "completed?", because they could report a stored commitment as
/// done.
fn summary(text: &str, findings: &Findings, finding: &Finding) -> String {
    let name = |who: &Who| match who {
        Who::Figure(index) => &text[findings.figures[*index].span.clone()],
        Who::Addressee => "you",
        _ => "me",
    };
    let claim = match &finding.found {
        Found::Fact { statement, .. } => format!("fact: {statement}"),
        Found::Relationship { subject, predicate, object, .. } => {
            format!("{} {predicate} {}", name(subject), object.as_ref().map_or("any", name))
        }
        Found::Commitment { debtor, beneficiary, act, description, .. } => {
            format!("{act}, {} owes {}: {description}", name(debtor), name(beneficiary))
        }
        Found::Transition(progress) => progress.state.to_string(),
        Found::Interaction { kind, participants, .. } => {
            format!("{kind}: {}", participants.iter().map(name).join(", "))
        }
        Found::Distinct(_) => "two people".into(),
        Found::Alias { who, name: alias } => {
            format!("{} alias {}", name(who), name(&Who::Figure(*alias)))
        }
        Found::Forget(who) => format!("forget {}", name(who)),
    };
    let stance = match finding.stance {
        Stance::Holds => "",
        Stance::Ended => " (ended)",
        Stance::Never => " (never)",
    };
    format!("{claim}{stance}{}", if finding.is_amendment { "?" } else { "" })
}
