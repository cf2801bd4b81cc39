//! The passages of a message. A mail's are told apart by whose words they are.

use itertools::Itertools;
use kith_domain::record::{Channel, PassageKind, Source};

use super::{Part, PassageText};
use crate::text::{self, Span};

/// A mail is found by the names of this many of its recipients. The rest are in its header only.
const LABELLED_RECIPIENTS: usize = 3;

/// What the sender and the recipient are called in the header of an enclosed mail.
const PARTY_FIELDS: [&str; 9] = ["From", "To", "Von", "An", "De", "À", "Para", "Da", "Van"];

pub fn passage_texts(source: &Source, withheld: &[Span]) -> Vec<PassageText> {
    let Some(message) = source.message() else { return Vec::new() };
    match message.form.channel {
        Some(Channel::Email) => of_mail(&source.text, &message.form.passages, withheld),
        // The stored text of an SMS is only who wrote to whom.
        Some(Channel::Sms) if message.form.passages.is_empty() => Vec::new(),
        _ => cut(&source.text, 0..source.text.len(), Part::Own, withheld),
    }
}

fn cut(text: &str, within: Span, part: Part, withheld: &[Span]) -> Vec<PassageText> {
    let passage = |span: Span| {
        let written = &text[span.clone()];
        let part = if part == Part::Own { part_of_own_words(written) } else { part };
        let words = written.split_whitespace().filter(|word| !word.chars().all(|c| c == '>'));
        PassageText { span, part, words: words.collect_vec().join(" "), labels: String::new() }
    };
    let spans = text::passages(text, within, withheld).into_iter();
    spans.filter(|span| text[span.clone()].contains(char::is_alphanumeric)).map(passage).collect()
}

fn part_of_own_words(written: &str) -> Part {
    let terms = text::terms(written);
    // A name does not make a greeting into news, as in "Thanks, Maya!".
    let is_addressee = |term: &text::Term| {
        written[term.span.clone()].starts_with(char::is_uppercase)
            && written[..term.span.start].ends_with(", ")
    };
    let is_polite = |term: &text::Term| text::is_pleasantry(&term.text);
    let others = terms.iter().filter(|term| !is_polite(term)).collect_vec();
    if others.len() < terms.len() && others.len() <= 1 && others.into_iter().all(is_addressee) {
        Part::Pleasantry
    } else if written.ends_with(['?', '？']) {
        Part::Question
    } else {
        Part::Own
    }
}

/// The header lines with which a stored mail begins, each as its name and the span of its value.
fn headers(text: &str) -> impl Iterator<Item = (&str, Span)> {
    let mut start = 0;
    text.split_inclusive('\n').map_while(move |line| {
        let (name, value) = line.split_once(": ")?;
        let value_start = start + name.len() + 2;
        start += line.len();
        Some((name, value_start..value_start + value.trim_end().len()))
    })
}

/// The sender of a stored mail, by name if it has one and otherwise by address.
pub fn mail_sender(text: &str) -> Option<&str> {
    let (_, value) = headers(text).find(|(name, _)| *name == "From")?;
    names_in(&text[value]).next()
}

fn names_in(header: &str) -> impl Iterator<Item = &str> {
    let parties = header.split_terminator('>').filter_map(|party| party.rsplit_once('<'));
    parties.map(|(name, address)| match name.trim_matches([',', ' ']) {
        "" => address,
        name => name,
    })
}

/// Whether a paragraph is the header of an enclosed mail: three lines or more that each begin with a
/// field's name, one of which gives a sender or a recipient.
fn is_enclosed_header(paragraph: &str) -> bool {
    let lines = paragraph.lines().filter_map(|line| line.split_once(':'));
    let names = lines.map(|(name, _)| name.trim_matches([' ', '\t', '>', '*']));
    let names = names
        .filter(|name| !name.is_empty() && name.chars().all(char::is_alphabetic))
        .collect_vec();
    names.len() >= 3 && names.iter().any(|name| PARTY_FIELDS.contains(name))
}

/// Cuts the headers of enclosed mail out of a quoted or forwarded part, since they answer no question.
fn apart_from_headers(text: &str, within: Span, part: Part) -> Vec<(Span, Part)> {
    let mut start = within.start;
    let words = text.get(within).unwrap_or_default();
    let paragraphs = words.split_inclusive("\n\n").map(|paragraph| {
        let span = start..start + paragraph.len();
        start = span.end;
        (
            span,
            if part.is_borrowed() && is_enclosed_header(paragraph) {
                Part::Addresses
            } else {
                part
            },
        )
    });
    let join = |one: (Span, Part), next: (Span, Part)| match one.1 == next.1 {
        true => Ok((one.0.start..next.0.end, one.1)),
        false => Err((one, next)),
    };
    paragraphs.coalesce(join).collect()
}

fn of_mail(
    text: &str,
    parts: &[kith_domain::record::Passage],
    withheld: &[Span],
) -> Vec<PassageText> {
    let mut passages = Vec::new();
    let mut subject = String::new();
    let mut labels = Vec::new();
    for (name, value) in headers(text) {
        if withheld.iter().any(|span| text::overlap(span, &value)) {
            continue;
        }
        if name == "Subject" {
            passages.extend(cut(text, value, Part::Subject, withheld));
            let kept = passages.iter().filter(|passage| passage.part == Part::Subject);
            subject = kept.map(|passage| &passage.words).join(" ");
            continue;
        }
        if ["From", "To"].contains(&name) {
            labels.extend(names_in(&text[value.clone()]).take(LABELLED_RECIPIENTS));
        }
        passages.extend(cut(text, value, Part::Addresses, withheld));
    }
    for own in parts {
        let part = match own.kind {
            PassageKind::Own => Part::Own,
            PassageKind::Quoted => Part::Quoted,
            PassageKind::Forwarded => Part::Forwarded,
            PassageKind::Signature => Part::Signature,
        };
        let author = own.author.as_ref().filter(|_| withheld.is_empty());
        for (span, part) in apart_from_headers(text, own.start..own.end, part) {
            let labelled =
                |passage| PassageText { labels: author.cloned().unwrap_or_default(), ..passage };
            passages.extend(cut(text, span, part, withheld).into_iter().map(labelled));
        }
    }
    // A passage of a mail often makes sense only beside the subject, and is asked for by its people.
    let has_body = passages.iter().any(|passage| passage.part.has_meaning());
    for passage in &mut passages {
        if passage.part.has_meaning() && !subject.is_empty() {
            passage.words = format!("{subject}: {}", passage.words);
        } else if passage.part == Part::Subject && !has_body {
            passage.part = Part::Own;
        }
        if passage.part.has_meaning() {
            passage.labels = format!("{} {}", labels.join(" "), passage.labels);
        }
    }
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIL: &str = "From: Bo Roe <bo@example.org>\nTo: <vi@example.org>\nSubject: Boat\n\n\
                        It is sold.\n> Is it sold?";

    fn mail(withheld: &[Span]) -> Vec<(Part, String)> {
        let part = |kind, words: &str| {
            let start = MAIL.find(words).unwrap();
            kith_domain::record::Passage { kind, start, end: start + words.len(), author: None }
        };
        let parts =
            [part(PassageKind::Own, "It is sold."), part(PassageKind::Quoted, "> Is it sold?")];
        let passages = of_mail(MAIL, &parts, withheld);
        passages.into_iter().map(|passage| (passage.part, passage.words)).collect()
    }

    #[test]
    fn a_mail_is_cut_by_whose_words_they_are_and_each_passage_has_the_subject() {
        let expected = [
            (Part::Addresses, "Bo Roe <bo@example.org>"),
            (Part::Addresses, "<vi@example.org>"),
            (Part::Subject, "Boat"),
            (Part::Own, "Boat: It is sold."),
            (Part::Quoted, "Boat: Is it sold?"),
        ];
        assert_eq!(mail(&[]), expected.map(|(part, words)| (part, words.to_owned())));
        assert_eq!(mail_sender(MAIL), Some("Bo Roe"));
    }

    #[test]
    fn the_header_of_an_enclosed_mail_is_apart_from_its_words() {
        let text =
            "From: Bo\nSent: Monday\nTo: Vi\n\nDate: 3 May\nTime: noon\nPlace: here\n\nCome.";
        let parts = apart_from_headers(text, 0..text.len(), Part::Forwarded);
        assert_eq!(parts, [(0..30, Part::Addresses), (30..text.len(), Part::Forwarded)]);
    }

    #[test]
    fn a_withheld_subject_is_in_no_passage() {
        let boat = MAIL.find("Boat").unwrap();
        let subject = boat..boat + 4;
        assert!(mail(&[subject]).iter().all(|(_, words)| !words.contains("Boat")));
    }

    #[test]
    fn pleasantries_and_questions_are_marked() {
        for (words, expected) in [
            ("Thanks so much, Maya!", Part::Pleasantry),
            ("Good morning! How are you?", Part::Pleasantry),
            ("Thanks. The boat is sold.", Part::Own),
            ("Yes.", Part::Own),
            ("Where did you go?", Part::Question),
        ] {
            assert_eq!(part_of_own_words(words), expected, "{words}");
        }
    }
}
