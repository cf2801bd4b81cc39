//! Recognising the block of headers that Outlook and Lotus Notes write above an earlier mail, and
//! reading the author from it. Each function takes the lines from some point to the end of the
//! body.

use super::{
    line::{Field, Line},
    vocabulary::FROM,
};

/// The author is looked for in this many lines from the start of a block.
const AUTHOR_SEARCH_LINES: usize = 12;

/// Whether a block of headers starts at the first line.
pub fn starts_header_block(lines: &[Line]) -> bool {
    if let Some(sender) = lines[0].sender() {
        fields_follow_sender(lines, sender)
    } else if lines[0].field().is_some() {
        has_sender_among_fields(lines) || has_shape_of_headers(lines)
    } else {
        starts_notes_block(lines)
    }
}

/// The lines that are not empty among the eight after the first.
fn following<'a, 'b>(lines: &'a [Line<'b>]) -> impl Iterator<Item = &'a Line<'b>> {
    lines.iter().skip(1).take(8).filter(|line| !line.content.is_empty())
}

/// Whether two of the three lines after a `From` line are fields too. An itinerary does not count:
/// it has From, To and Date as well, but no address and no subject.
fn fields_follow_sender(lines: &[Line], sender: &str) -> bool {
    let fields: Vec<Field> = following(lines).take(4).map_while(Line::field).collect();
    let fits_itinerary =
        |field: &Field| ["to", "date"].contains(&field.name) && !field.value.contains('@');
    let is_itinerary =
        !sender.contains('@') && fields.len() >= 2 && fields.iter().all(fits_itinerary);
    following(lines).take(3).filter_map(Line::field).count() >= 2 && !is_itinerary
}

/// Whether the lines start with three or more fields, of which one is a `From` with an address.
fn has_sender_among_fields(lines: &[Line]) -> bool {
    let block = lines.iter().take(8).take_while(|line| line.field().is_some());
    block.clone().count() >= 3 && block.filter_map(Line::sender).any(|sender| sender.contains('@'))
}

/// Whether the lines start with headers in a language whose word for "From" is not listed.
///
/// One of the three fields after the first must hold a time with a year. The first must hold an
/// address in brackets, or have a name that is not ASCII. The "Where" and "When" of an English
/// invitation therefore do not count.
fn has_shape_of_headers(lines: &[Line]) -> bool {
    let fields: Vec<Field> = lines.iter().take(6).map_while(Line::field).collect();
    let is_time = |Field { value, .. }: &Field| {
        let has_year = value.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() == 4);
        value.contains([':', '.']) && has_year && !value.contains('@')
    };
    let [first, others @ ..] = &fields[..] else { return false };
    let has_address = first.value.contains('@') && first.value.contains(['<', '[']);
    others.iter().take(3).any(is_time)
        && (has_address && others.len() >= 2 || !first.name.is_ascii() && others.len() >= 3)
}

/// Whether a Lotus Notes block starts here. It has the author and a time such as
/// `01/02/2024 10:00 AM`, on one line or two, and then a `To:` field.
fn starts_notes_block(lines: &[Line]) -> bool {
    let has_time_below = lines[0].content.split(' ').count() <= 4
        && lines.get(1).is_some_and(|line| line.content.starts_with(|c: char| c.is_ascii_digit()));
    let time_line = &lines[usize::from(has_time_below)];
    let has_time = [" am", " pm"].iter().any(|ending| time_line.lowered.ends_with(ending))
        && time_line.content.contains('/');
    has_time && following(lines).filter_map(Line::field).any(|field| field.name == "to")
}

/// The author that is named by the header block, or under the divider, at the first line.
pub fn author(lines: &[Line]) -> Option<String> {
    let block = &lines[..lines.len().min(AUTHOR_SEARCH_LINES)];
    let in_unlisted_language =
        || Some(block[0].field().filter(|_| has_shape_of_headers(block))?.value);
    let before_notes_time = || {
        let start = (0..block.len()).find(|start| starts_header_block(&lines[*start..]))?;
        let before_digits = block[start].content.split(|c: char| c.is_ascii_digit()).next()?;
        Some(before_digits.trim().trim_end_matches(" on"))
    };
    author_on_one_line(block[0].content)
        .or_else(|| block.iter().find_map(Line::sender))
        .or_else(in_unlisted_language)
        .or_else(before_notes_time)
        .map(str::to_owned)
}

/// The author in a line on which a program has run the divider and all the headers together, as in
/// `--- Original message ---From: Bo <bo@x.org> Date: Monday`.
fn author_on_one_line(line: &str) -> Option<&str> {
    let (before_colon, rest) = line.split_once(':')?;
    let after_divider = before_colon.rsplit("--").next()?;
    let name = after_divider.trim_matches(|c: char| c == '-' || c.is_whitespace()).to_lowercase();
    FROM.contains(&name.as_str()).then(|| rest.split_inclusive('>').next())?
}

#[cfg(test)]
mod tests {
    use super::{super::line::lines_of, *};

    #[test]
    fn a_header_block_is_told_from_other_lists_of_fields() {
        for (text, expected) in [
            ("From: Lund, Bo\nSent: Monday\nTo: Vi", Some("Lund, Bo")),
            ("Subject: Boat\nDate: Monday\nFrom: bo@x.org", Some("bo@x.org")),
            ("Dari: Bo <bo@x.org>\nDikirim: 2 Mei 2024 10:00\nKepada: Vi", Some("Bo <bo@x.org>")),
            ("Bo Lund on 01/02/2024 10:00 AM\nTo: Vi", Some("Bo Lund")),
            ("From: Oslo\nTo: Bergen\nDate: Monday", None),
            ("Where: Oslo\nWhen: 2 May 2024 10:00\nBring: boots", None),
        ] {
            let lines = lines_of(text);
            assert_eq!(starts_header_block(&lines), expected.is_some(), "{text}");
            if expected.is_some() {
                assert_eq!(author(&lines).as_deref().map(str::trim), expected);
            }
        }
    }
}
