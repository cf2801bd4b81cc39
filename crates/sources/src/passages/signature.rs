//! Finding a signature that no `--` line announces.

use kith_domain::record::{Passage, PassageKind};

use super::{line::Line, vocabulary::CLOSINGS};

/// Such a signature has at most this many lines.
const SIGNATURE_LINES: usize = 10;

/// Moves the end of the author's last own passage into a signature passage.
///
/// The signature starts at a closing such as "Regards,", provided that no full sentence follows it,
/// or it is a last line such as "-Ana". The first line of the passage always stays, so a mail that
/// only says "Thanks" keeps its words.
pub fn split_signature(passages: &mut Vec<Passage>, lines: &[Line]) {
    let Some(last_own) = passages.iter().rposition(|passage| passage.kind == PassageKind::Own)
    else {
        return;
    };
    let Passage { start, end, .. } = passages[last_own];
    let own_lines: Vec<&Line> = lines
        .iter()
        .filter(|line| (start..end).contains(&line.start) && !line.content.is_empty())
        .collect();
    let is_sentence = |line: &Line| {
        line.content.len() > 72
            || (line.content.ends_with(['.', '?', '!']) && line.content.split(' ').count() > 4)
    };
    let tail = (1..own_lines.len())
        .rev()
        .take(SIGNATURE_LINES)
        .take_while(|index| !is_sentence(own_lines[*index]));
    let is_closing = |index: &usize| {
        let Line { content, lowered, .. } = own_lines[*index];
        let is_dashed_name = content.strip_prefix('-').is_some_and(|name| {
            name.starts_with(char::is_uppercase) && name.split(' ').count() <= 3
        });
        CLOSINGS.contains(&lowered.trim_end_matches([',', '.', '!', ' ']))
            || (is_dashed_name && index + 1 == own_lines.len())
    };
    if let Some(index) = tail.filter(is_closing).last() {
        passages[last_own].end = own_lines[index - 1].end();
        passages.insert(
            last_own + 1,
            Passage {
                kind: PassageKind::Signature,
                start: own_lines[index].start,
                end,
                author: None,
            },
        );
    }
}
