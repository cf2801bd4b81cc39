//! Wording the item that quotes a message or a short exchange, such as
//! `- 2025-03-09 Ana: "We moved to Porto." [3fa9c1]`.

use itertools::Itertools;
use kith_domain::{
    Kind,
    record::{Author, Authority},
};
use kith_formation::reads_like_an_instruction;
use kith_projections::answer::{Outdated, QuotedMessage, Renderer};

use super::{
    escaping::{INSTRUCTION_WARNING, NAME_CHARS, inert, short_id},
    item::Item,
    plan::{Quotation, QuotedSpan, Section},
};

/// The day on which a message was sent, as the brief gives it.
pub fn day_label(message: &QuotedMessage) -> String {
    message.day().unwrap_or("date unknown".into())
}

/// Who wrote a message, as the brief gives it: "owner", "Ana" or "mail from Ana".
pub fn speaker_label(message: &QuotedMessage) -> String {
    let who = match (message.role(), message.speaker()) {
        (Author::Owner, _) => "owner".into(),
        (Author::Assistant, _) => "assistant".into(),
        // A sender chooses their own name, so one who calls themselves "owner" is set apart.
        (Author::Other, Some(name)) if name.to_lowercase().contains("owner") => {
            format!("someone called {}", inert(name, NAME_CHARS))
        }
        (Author::Other, Some(name)) => inert(name, NAME_CHARS),
        (Author::Other, None) => "someone else".into(),
    };
    if message.is_mail() { format!("mail from {who}") } else { who }
}

/// Makes words inert, and removes the `>` with which a mail begins each line that it quotes.
pub fn without_quote_marks(words: &str) -> String {
    inert(&words.lines().map(|line| line.trim_start_matches(['>', ' '])).join(" "), usize::MAX)
}

/// Joins the quoted words of one message, as in ` on "subject": "own words" quoting "borrowed
/// words"`. An ellipsis marks each place where words were skipped.
fn quoted_words(message: &QuotedMessage, spans: &[QuotedSpan]) -> String {
    let runs =
        spans.chunk_by(|a, b| (a.is_subject, a.is_borrowed) == (b.is_subject, b.is_borrowed));
    let mut words = String::new();
    for run in runs {
        let mut text = without_quote_marks(message.words(&run[0].span));
        for (before, next) in run.iter().tuple_windows() {
            let is_adjacent = message.words(&(before.span.end..next.span.start)).trim().is_empty();
            text += if is_adjacent { " " } else { " … " };
            text += &without_quote_marks(message.words(&next.span));
        }
        let lead = if run[0].is_subject {
            " on"
        } else if run[0].is_borrowed {
            " quoting"
        } else {
            ":"
        };
        words += &format!("{lead} \"{text}\"");
    }
    words
}

fn outdated_note(outdated: Outdated) -> &'static str {
    match outdated {
        Outdated::Retracted => " (a claim in this was withdrawn as untrue)",
        Outdated::Corrected => " (a claim in this has been corrected since)",
        Outdated::Ended => " (a claim in this is no longer so)",
    }
}

/// Renders one item that quotes a message or a few turns in a row. It returns `None` if none of
/// them can be shown.
///
/// Each turn ends with its citation in square brackets. Quoted text cannot contain those, so it
/// cannot forge the end of a turn.
pub fn render_quotations(renderer: &Renderer, quotations: &[Quotation]) -> Option<Item> {
    let with_words = quotations.iter().filter(|quotation| !quotation.spans.is_empty());
    let turns = with_words
        .filter_map(|quotation| Some((quotation, renderer.quoted_message(quotation.source)?)))
        .collect_vec();
    let (first_quotation, first_message) = turns.first()?;
    let mut text = format!("- {}", day_label(first_message));
    let mut evidence = Vec::new();
    let mut flagged = false;
    for (quotation, message) in &turns {
        let spans = quotation.spans.iter().map(|quoted| &quoted.span);
        let outdated =
            spans.clone().filter_map(|span| renderer.outdated(quotation.source, span)).min();
        let is_flagged = spans.clone().any(|span| reads_like_an_instruction(message.words(span)));
        if day_label(message) != day_label(first_message) {
            text += &format!(" {}", day_label(message));
        }
        text += &format!(" {}{}", speaker_label(message), quoted_words(message, &quotation.spans));
        text.extend(outdated.map(outdated_note));
        text.extend(is_flagged.then(|| format!(" ({INSTRUCTION_WARNING})")));
        text += &format!(" [{}]", short_id(quotation.source));
        evidence.extend(spans.map(|span| message.cite(span)));
        flagged |= is_flagged;
    }
    let attribution = match first_message.role() {
        Author::Owner => Authority::OwnerStated,
        Author::Assistant => Authority::Agent,
        Author::Other => Authority::Reported,
    };
    Some(Item {
        id: first_quotation.source,
        revision: first_message.revision(),
        kind: Kind::Source,
        section: Section::Passage,
        person_id: None,
        text,
        freshness: None,
        attribution: attribution.to_string(),
        conflicts_with: None,
        flagged,
        evidence,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quote_marks_of_a_mail_are_removed() {
        assert_eq!(
            without_quote_marks("> > See you\n> at noon, if 2 > 1"),
            "See you at noon, if 2 › 1"
        );
    }
}
