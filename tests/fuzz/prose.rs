//! Any text as a message, a mail body, a task and a dossier. Every span must lie in the text.
#![no_main]

use kith_domain::record::Author;
use kith_formation::{Message, dossier, task};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let author = if text.len() % 2 == 0 { Author::Owner } else { Author::Other };
    let at = "2024-02-29".parse().unwrap();
    let findings =
        Message { text, author, channel: None, at, timezone: None, passages: &[] }.extract();
    let spans = findings
        .found
        .iter()
        .map(|one| &one.span)
        .chain(findings.figures.iter().map(|one| &one.span));
    assert!(
        spans
            .chain(findings.remarks.iter().map(|one| &one.0))
            .all(|span| text.get(span.clone()).is_some())
    );
    assert!(
        kith_sources::passages("", text).iter().all(|one| text.get(one.start..one.end).is_some())
    );
    task::read(text);
    dossier::is_in_scope(text);
    _ = dossier::review(text, "Ana", &[(text, 0..text.len())]);
});
