//! Addresses and display names, as mail programs and list archives write them.

use itertools::Itertools;
use kith_domain::{limits, normalise};
use mail_parser::{Addr, Address};

use crate::{Party, message::line};

/// Endings of the local parts of mailing lists.
const LIST_ENDINGS: &[&str] =
    &["-l", "-list", "-users", "-dev", "-devel", "-discuss", "-discussion", "-announce"];

pub fn looks_like_a_list(address: &str) -> bool {
    let local = address.split('@').next().unwrap_or(address);
    LIST_ENDINGS.iter().any(|ending| local.ends_with(ending))
}

/// A display name without its wrapping, routing and remarks, unless nothing else is left.
pub fn display_name(raw: &str) -> Option<String> {
    let raw = line(raw, 2 * limits::NAME_CHARS).replace(['"', '\\'], "").replace("', '", ", ");
    let name = raw.split('<').next()?.trim_matches(['\'', ' ']);
    let name = ["NOTES:", "SMTP:"].iter().fold(name, |name, route| name.trim_start_matches(route));
    // Lotus Notes follows a name with its place in the directory: `Ana Ruiz/Sales/Acme@ACME`.
    let is_notes = name.matches('/').count() >= 2 || (name.contains('/') && name.contains('@'));
    let name = if is_notes { name.split('/').next()? } else { name };
    let name =
        name.rfind('(').filter(|at| *at > 0 && name.ends_with(')')).map_or(name, |at| &name[..at]);
    // More than three words after a whole name are a job title, not given names.
    let name = name
        .split_once(',')
        .filter(|(first, rest)| {
            rest.split_whitespace().count() > 3
                && first.starts_with(char::is_uppercase)
                && first.contains(' ')
        })
        .map_or(name, |split| split.0);
    let name = line(name.trim_matches(['\'', ' ', ',']), limits::NAME_CHARS);
    let is_address = name.contains('@')
        || (name.contains(" at ") && name.split(' ').count() == 3 && name.contains('.'));
    (name.contains(char::is_alphabetic) && !is_address).then_some(name)
}

fn party(found: &Addr) -> Option<Party> {
    let name = found.name().unwrap_or_default();
    let address = found.address().unwrap_or_default();
    // List archives hide `ana@example.org (Ana)` as `ana at example.org (Ana)`.
    let (address, name) = match (address, name.split_once('(')) {
        ("", Some((hidden, name))) => (hidden, name.trim_end_matches(')')),
        ("", None) => (name, ""),
        _ => (address, name),
    };
    let address = address.trim_matches([' ', '\'', '<', '>']).replacen(" at ", "@", 1);
    let address = address.trim_start_matches("mailto:");
    let is_whole = address.contains('@')
        && !address.ends_with("..")
        && address.len() <= limits::IDENTIFIER_CHARS;
    let is_plain = !address.contains(|c: char| c.is_whitespace() || c.is_control());
    (is_whole && is_plain).then(|| Party { address: address.to_owned(), name: display_name(name) })
}

/// The parties of some headers. `labels` is the `X-To` or the like that an export from Exchange
/// or Notes adds, and that holds the names.
pub fn parties<'a>(
    headers: impl Iterator<Item = &'a Address<'a>>,
    labels: Option<&str>,
) -> Vec<Party> {
    let all = headers.flat_map(Address::iter).filter_map(party);
    let mut all = all
        .unique_by(|party| party.address.to_lowercase())
        .take(limits::PARTICIPANTS)
        .collect_vec();
    let labels = labels.map(split_labels).unwrap_or_default();
    let in_step = labels.len() == all.len();
    for (place, party) in all.iter_mut().enumerate() {
        if party
            .name
            .as_ref()
            .is_some_and(|name| name.contains(|c: char| c == ' ' || !c.is_lowercase()))
        {
            continue;
        }
        // A name on the wrong address would mix two people up, so it has to show in the address.
        let fits = |label: &&Label| label.fits(&party.address);
        let beside =
            labels.get(place).filter(|label| in_step && (labels.len() == 1 || fits(label)));
        let label = beside.or_else(|| labels.iter().filter(fits).exactly_one().ok());
        party.name = label.and_then(|label| label.name.clone()).or(party.name.take());
    }
    all
}

struct Label {
    lowered: String,
    name: Option<String>,
    words: Vec<String>,
}

impl Label {
    fn new(text: &str) -> Label {
        // A directory adds a suffix to tell namesakes apart, and the same person's mail lacks it.
        let bare = [" Jr.", " Jr", " Sr.", " III", " II"]
            .iter()
            .fold(text.to_owned(), |text, suffix| text.replace(&format!("{suffix},"), ","));
        let name = display_name(&bare);
        let words = normalise::searchable(name.as_deref().unwrap_or_default());
        Label {
            lowered: text.to_lowercase(),
            words: words.split(' ').map(str::to_owned).collect(),
            name,
        }
    }

    fn fits(&self, address: &str) -> bool {
        let address = address.to_lowercase();
        let local = normalise::searchable(address.split('@').next().unwrap_or_default());
        let in_name = |part: &str| {
            self.words
                .iter()
                .any(|word| word.starts_with(part) || (word.len() > 2 && part.contains(word)))
        };
        self.lowered.contains(&format!("<{address}>"))
            || (local.split(' ').all(in_name)
                && self.words.iter().any(|word| word.len() > 1 && local.contains(word)))
    }
}

/// Where entries carry `<…>`, a comma before it is part of "Last, First".
fn split_labels(header: &str) -> Vec<Label> {
    let mut labels = Vec::new();
    for piece in header.split_inclusive(">,").take(limits::PARTICIPANTS) {
        let named = piece.find('<').unwrap_or(piece.len());
        let mut start = 0;
        for (comma, _) in piece[..named].match_indices(',') {
            let is_last = !piece[comma + 1..named].contains(',');
            if named == piece.len() || !is_last || piece[start..comma].contains('@') {
                labels.push(&piece[start..comma]);
                start = comma + 1;
            }
        }
        labels.push(piece[start..].trim_end_matches(','));
    }
    labels
        .into_iter()
        .filter(|label| !label.trim().is_empty())
        .take(limits::PARTICIPANTS)
        .map(Label::new)
        .collect()
}
