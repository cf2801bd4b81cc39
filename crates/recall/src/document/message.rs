//! Cutting a stored message into passages. In a mail, the headers, the author's own words,
//! quotations and the signature each get passages of their own.

use itertools::Itertools;
use kith_domain::record::{Channel, PassageKind, Source};

use super::{Part, PassageText};
use crate::text::{self, Span};

/// The content of a mail is found by the names of this many of its recipients. The other names find
/// only its header.
const LABELLED_RECIPIENTS: usize = 3;

/// What the sender and the recipient are called in the header of an enclosed mail.
const PARTY_FIELDS: [&str; 9] = ["From", "To", "Von", "An", "De", "À", "Para", "Da", "Van"];

/// A header line of a stored mail.
struct Header<'a> {
    name: &'a str,
    /// Where its value is in the mail's text.
    value: Span,
}

/// A stretch of a mail's body that is all of one [`Part`].
#[derive(Debug, PartialEq)]
struct Section {
    span: Span,
    part: Part,
}

/// The passages of a source, if it is a message. None of them overlaps a `withheld` span.
pub fn passage_texts(source: &Source, withheld: &[Span]) -> Vec<PassageText> {
    let Some(message) = source.message() else { return Vec::new() };
    match message.form.channel {
        Some(Channel::Email) => mail_passages(&source.text, &message.form.passages, withheld),
        // An SMS that was imported without its words holds only who wrote to whom.
        Some(Channel::Sms) if message.form.passages.is_empty() => Vec::new(),
        // With its words, it is stored as a mail is: header lines, and then the body.
        Some(Channel::Sms) => mail_passages(&source.text, &message.form.passages, withheld),
        _ => passages_in(&source.text, 0..source.text.len(), Part::Own, withheld),
    }
}

/// The passages in the span `within` of a text, all marked as `part`, except that own words may
/// turn out to be a question or a pleasantry. Their words have single spaces and no quote marks.
fn passages_in(text: &str, within: Span, part: Part, withheld: &[Span]) -> Vec<PassageText> {
    let passage = |span: Span| {
        let written = &text[span.clone()];
        let part = if part == Part::Own { part_of_own_words(written) } else { part };
        let words = written.split_whitespace().filter(|word| !word.chars().all(|c| c == '>'));
        PassageText { span, part, words: words.collect_vec().join(" "), labels: String::new() }
    };
    let spans = text::passages(text, within, withheld).into_iter();
    spans.filter(|span| text[span.clone()].contains(char::is_alphanumeric)).map(passage).collect()
}

/// Says whether a passage of the author's own words is only a pleasantry, ends in a question, or is
/// neither.
fn part_of_own_words(written: &str) -> Part {
    let terms = text::terms(written);
    // One name after a comma does not stop a passage from being a pleasantry: "Thanks, Maya!"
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

/// The header lines with which a stored mail begins.
fn headers(text: &str) -> impl Iterator<Item = Header<'_>> {
    let mut start = 0;
    text.split_inclusive('\n').map_while(move |line| {
        let (name, value) = line.split_once(": ")?;
        let value_start = start + name.len() + 2;
        start += line.len();
        Some(Header { name, value: value_start..value_start + value.trim_end().len() })
    })
}

/// The sender of a stored mail, by name if it has one and otherwise by address.
pub fn mail_sender(text: &str) -> Option<&str> {
    let from = headers(text).find(|header| header.name == "From")?;
    names_in(&text[from.value]).next()
}

/// The name of each party in a header such as `Bo <bo@x.org>, <vi@x.org>`, or its address if it has
/// no name.
fn names_in(header: &str) -> impl Iterator<Item = &str> {
    let parties = header.split_terminator('>').filter_map(|party| party.rsplit_once('<'));
    parties.map(|(name, address)| match name.trim_matches([',', ' ']) {
        "" => address,
        name => name,
    })
}

/// Whether a paragraph is the header of an enclosed mail: three lines or more that each begin with
/// a field's name, one of which gives a sender or a recipient.
fn is_enclosed_header(paragraph: &str) -> bool {
    let lines = paragraph.lines().filter_map(|line| line.split_once(':'));
    let names = lines.map(|(name, _)| name.trim_matches([' ', '\t', '>', '*']));
    let names = names
        .filter(|name| !name.is_empty() && name.chars().all(char::is_alphabetic))
        .collect_vec();
    names.len() >= 3 && names.iter().any(|name| PARTY_FIELDS.contains(name))
}

/// Divides a span of a body into sections. In quoted or forwarded text, the header block of an
/// enclosed mail becomes a section of [`Part::Addresses`], because it answers no question.
fn split_off_enclosed_headers(text: &str, within: Span, part: Part) -> Vec<Section> {
    let mut start = within.start;
    let words = text.get(within).unwrap_or_default();
    let paragraphs = words.split_inclusive("\n\n").map(|paragraph| {
        let span = start..start + paragraph.len();
        start = span.end;
        let is_header = part.is_borrowed() && is_enclosed_header(paragraph);
        Section { span, part: if is_header { Part::Addresses } else { part } }
    });
    let join = |first: Section, next: Section| match first.part == next.part {
        true => Ok(Section { span: first.span.start..next.span.end, part: first.part }),
        false => Err((first, next)),
    };
    paragraphs.coalesce(join).collect()
}

/// The passages of a mail's headers and then of its body. `body` holds the stretches of own words,
/// quotation and signature that were stored with the mail.
fn mail_passages(
    text: &str,
    body: &[kith_domain::record::Passage],
    withheld: &[Span],
) -> Vec<PassageText> {
    let mut passages = Vec::new();
    let mut subject = String::new();
    let mut labels = Vec::new();
    for Header { name, value } in headers(text) {
        if withheld.iter().any(|span| text::overlap(span, &value)) {
            continue;
        }
        if name == "Subject" {
            passages.extend(passages_in(text, value, Part::Subject, withheld));
            let kept = passages.iter().filter(|passage| passage.part == Part::Subject);
            subject = kept.map(|passage| &passage.words).join(" ");
            continue;
        }
        if ["From", "To"].contains(&name) {
            labels.extend(names_in(&text[value.clone()]).take(LABELLED_RECIPIENTS));
        }
        passages.extend(passages_in(text, value, Part::Addresses, withheld));
    }
    for stored in body {
        let part = match stored.kind {
            PassageKind::Own => Part::Own,
            PassageKind::Quoted => Part::Quoted,
            PassageKind::Forwarded => Part::Forwarded,
            PassageKind::Signature => Part::Signature,
        };
        // The author of a quotation may be the very name that is withheld, so it is then not
        // indexed.
        let author = stored.author.as_ref().filter(|_| withheld.is_empty());
        for Section { span, part } in
            split_off_enclosed_headers(text, stored.start..stored.end, part)
        {
            let labelled =
                |passage| PassageText { labels: author.cloned().unwrap_or_default(), ..passage };
            passages.extend(passages_in(text, span, part, withheld).into_iter().map(labelled));
        }
    }
    add_mail_context(&mut passages, &subject, &labels.join(" "));
    passages
}

/// Gives each passage of a mail's content the subject, without which it often makes no sense, and
/// the `names` of the sender and recipients, by which people ask for it. If the mail has no
/// content, its subject counts as the author's own words.
fn add_mail_context(passages: &mut [PassageText], subject: &str, names: &str) {
    let has_body = passages.iter().any(|passage| passage.part.is_content());
    for passage in passages {
        if passage.part.is_content() && !subject.is_empty() {
            passage.words = format!("{subject}: {}", passage.words);
        } else if passage.part == Part::Subject && !has_body {
            passage.part = Part::Own;
        }
        if passage.part.is_content() {
            passage.labels = format!("{names} {}", passage.labels);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIL: &str = "From: Bo Roe <bo@example.org>\nTo: <vi@example.org>\nSubject: Boat\n\n\
                        It is sold.\n> Is it sold?";

    fn mail(withheld: &[Span]) -> Vec<PassageText> {
        let part = |kind, words: &str| {
            let start = MAIL.find(words).unwrap();
            kith_domain::record::Passage { kind, start, end: start + words.len(), author: None }
        };
        let parts =
            [part(PassageKind::Own, "It is sold."), part(PassageKind::Quoted, "> Is it sold?")];
        mail_passages(MAIL, &parts, withheld)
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
        let passages = mail(&[]);
        let found = passages.iter().map(|passage| (passage.part, passage.words.as_str()));
        assert_eq!(found.collect_vec(), expected);
        assert_eq!(mail_sender(MAIL), Some("Bo Roe"));
    }

    #[test]
    fn the_header_of_an_enclosed_mail_is_apart_from_its_words() {
        let text =
            "From: Bo\nSent: Monday\nTo: Vi\n\nDate: 3 May\nTime: noon\nPlace: here\n\nCome.";
        let parts = split_off_enclosed_headers(text, 0..text.len(), Part::Forwarded);
        let header = Section { span: 0..30, part: Part::Addresses };
        assert_eq!(parts, [header, Section { span: 30..text.len(), part: Part::Forwarded }]);
    }

    #[test]
    fn a_withheld_subject_is_in_no_passage() {
        let boat = MAIL.find("Boat").unwrap();
        let subject = boat..boat + 4;
        assert!(mail(&[subject]).iter().all(|passage| !passage.words.contains("Boat")));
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
