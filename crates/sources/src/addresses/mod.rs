//! Reading addresses and display names out of the many forms in which mail programs and list
//! archives write them.

mod person_name;

use itertools::Itertools;
use kith_domain::{limits, normalise};
use mail_parser::{Addr, Address};

use self::person_name::{is_qualification, shows_in};
use crate::{message::Party, single_line::single_line};

/// How the part of a mailing list's address before the `@` often ends.
const LIST_ENDINGS: &[&str] =
    &["-l", "-list", "-users", "-dev", "-devel", "-discuss", "-discussion", "-announce"];

/// What can follow a name and a comma, apart from degrees and jobs.
const NAME_SUFFIXES: &[&str] = &["jr", "sr", "ii", "iii", "iv", "inc", "ltd", "llc", "llp"];
/// A name is put together again across at most this many unquoted commas.
const MAX_NAME_FRAGMENTS: usize = 4;

/// Whether an address in lower case has the form of a mailing list's, as `rust-users@x.org` has.
pub fn looks_like_a_list(address: &str) -> bool {
    let local = address.split('@').next().unwrap_or(address);
    LIST_ENDINGS.iter().any(|ending| local.ends_with(ending))
}

/// Takes quotes, routing and remarks off a display name: `"Ruiz, Ana (IT)"` gives `Ruiz, Ana`.
/// Returns `None` if what is left has no letter, or is itself an address.
pub fn display_name(raw: &str) -> Option<String> {
    let raw =
        single_line(raw, 2 * limits::NAME_CHARS).replace(['"', '\\'], "").replace("', '", ", ");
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
    let name = single_line(name.trim_matches(['\'', ' ', ',']), limits::NAME_CHARS);
    let is_address = name.contains('@')
        || (name.contains(" at ") && name.split(' ').count() == 3 && name.contains('.'));
    (name.contains(char::is_alphabetic) && !is_address).then_some(name)
}

/// The party that a parsed address stands for, unless the address is missing, cut short or
/// malformed. Addresses go into the mail's digest, so the rules for them must not change.
fn party(parsed: &Addr) -> Option<Party> {
    let name = parsed.name().unwrap_or_default();
    let address = parsed.address().unwrap_or_default();
    // List archives hide `ana@example.org (Ana)` as `ana at example.org (Ana)`.
    let (address, name) = match (address, name.split_once('(')) {
        ("", Some((hidden, name))) => (hidden, name.trim_end_matches(')')),
        ("", None) => (name, ""),
        _ => (address, name),
    };
    let address = address.trim_matches([' ', '\'', '<', '>']).replacen(" at ", "@", 1);
    let address = address.trim_start_matches("mailto:");
    let is_complete = address.contains('@')
        && !address.ends_with("..")
        && address.len() <= limits::IDENTIFIER_CHARS;
    let is_one_word = !address.contains(|c: char| c.is_whitespace() || c.is_control());
    (is_complete && is_one_word)
        .then(|| Party { address: address.to_owned(), name: display_name(name) })
}

/// The parties of one header. A comma that should have been quoted, as in `Ruiz, Ana <a@x.org>`,
/// makes the parser give the start of the name as an entry with no address, and it is put back.
fn listed_parties(header: &Address) -> Vec<Party> {
    let mut parties = Vec::new();
    let mut fragments = Vec::new();
    for parsed in header.iter() {
        let Some(mut party) = party(parsed) else {
            match parsed.address() {
                None => fragments.extend(parsed.name()),
                Some(_) => fragments.clear(),
            }
            continue;
        };
        if let Some(end) = parsed.name().filter(|_| parsed.address().is_some()) {
            let mut name = end.to_owned();
            for start in fragments.iter().rev().take(MAX_NAME_FRAGMENTS) {
                if !starts_name(start, &name, &party.address) {
                    break;
                }
                name = format!("{start}, {name}");
            }
            party.name = display_name(&name);
        }
        fragments.clear();
        parties.push(party);
    }
    parties
}

/// Whether `start` and `rest` are one name, and not someone without an address and then another
/// person, as in `Bo Lund, Ana Ruiz <ana@x.org>`.
fn starts_name(start: &str, rest: &str, address: &str) -> bool {
    let shown = display_name(rest).unwrap_or_default();
    let is_suffix = |part: &str| {
        let word = normalise::searchable(part);
        is_qualification(part) || NAME_SUFFIXES.contains(&word.as_str())
    };
    let parts = shown.split(',').map(str::trim).filter(|part| !is_suffix(part));
    let words = parts.flat_map(str::split_whitespace);
    let word_count = words.filter(|word| word.trim_end_matches('.').chars().count() > 1).count();
    let is_one_word = !start.contains(' ');
    let local = address.split('@').next().unwrap_or(address);
    match word_count {
        _ if shown.is_empty() => false,
        0 => true,
        1 => is_one_word || shows_in(start, address),
        _ if shown.contains(',') => false,
        _ if is_one_word => shows_in(start, address) && !shows_in(start, &shown),
        _ => shows_in(start, local) && !shows_in(&shown, local),
    }
}

/// The sender as a header writes them, if it gives no address that mail could be sent to. Exchange
/// gives its own users as `/O=ACME/CN=ARUIZ`, or wraps that in an address that starts `IMCEAEX-`.
pub fn sender_without_address(header: &Address) -> Option<Party> {
    let is_internal = |party: &Party| {
        let address = party.address.to_lowercase();
        address.starts_with("/o=") || address.starts_with("imceaex-")
    };
    if header.iter().filter_map(party).any(|party| !is_internal(&party)) {
        return None;
    }
    let written = header.iter().filter_map(Addr::address).join(" ").to_lowercase();
    let name = display_name(&header.iter().filter_map(Addr::name).join(", "));
    Some(Party {
        address: single_line(&written, limits::IDENTIFIER_CHARS),
        name: name.filter(|name| !name.contains('=')).map(|name| person_name::bare(&name, "")),
    })
}

/// The parties that some address headers list, each address once.
///
/// An export from Exchange or Notes has bare addresses in `To`, and the names in a separate `X-To`.
/// `name_header` is the value of that header, from which a party without a real name gets one.
pub fn parties<'a>(
    headers: impl Iterator<Item = &'a Address<'a>>,
    name_header: Option<&str>,
) -> Vec<Party> {
    let mut parties = headers
        .flat_map(listed_parties)
        .unique_by(|party| party.address.to_lowercase())
        .take(limits::PARTICIPANTS)
        .collect_vec();
    let entries = name_header.map(split_name_header).unwrap_or_default();
    let has_one_entry_each = entries.len() == parties.len();
    for (index, party) in parties.iter_mut().enumerate() {
        // A name that is one word in lower case, such as "aruiz", is only a login.
        let is_real_name = |name: &String| name.contains(|c: char| c == ' ' || !c.is_lowercase());
        if party.name.as_ref().is_some_and(is_real_name) {
            continue;
        }
        // A name on the wrong address would mix two people up. So the name has to fit the address,
        // unless there is only one of each.
        let fits = |entry: &&NameEntry| entry.fits(&party.address);
        let at_same_index = entries
            .get(index)
            .filter(|entry| has_one_entry_each && (entries.len() == 1 || fits(entry)));
        let entry = at_same_index.or_else(|| entries.iter().filter(fits).exactly_one().ok());
        party.name = entry.and_then(|entry| entry.name.clone()).or(party.name.take());
    }
    for party in &mut parties {
        party.name = party.name.take().map(|name| person_name::bare(&name, &party.address));
    }
    parties
}

/// One entry of an `X-To` or similar header, such as `Ruiz, Ana </O=ACME/CN=ARUIZ>`.
struct NameEntry {
    /// The whole entry in lower case.
    lowered: String,
    name: Option<String>,
    /// The words of the name, without case or accents.
    words: Vec<String>,
}

impl NameEntry {
    fn new(text: &str) -> NameEntry {
        // A company directory adds "Jr." or "III" to tell namesakes apart. The same person's other
        // mail lacks it, so it is dropped.
        let without_suffix = [" Jr.", " Jr", " Sr.", " III", " II"]
            .iter()
            .fold(text.to_owned(), |text, suffix| text.replace(&format!("{suffix},"), ","));
        let name = display_name(&without_suffix);
        let words = normalise::searchable(name.as_deref().unwrap_or_default());
        NameEntry {
            lowered: text.to_lowercase(),
            words: words.split(' ').map(str::to_owned).collect(),
            name,
        }
    }

    /// Whether the entry holds the address, or its name shows in the part before the `@`. "Ana
    /// Ruiz" fits `a.ruiz@x.org` and `aruiz@x.org`, but not `bo.ruiz@x.org`.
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

/// Splits an `X-To` or similar header at its commas. The last comma before a `<…>` does not split,
/// because it is part of "Last, First", unless an address stands before it.
fn split_name_header(header: &str) -> Vec<NameEntry> {
    let mut entries = Vec::new();
    for piece in header.split_inclusive(">,").take(limits::PARTICIPANTS) {
        let name_end = piece.find('<').unwrap_or(piece.len());
        let mut start = 0;
        for (comma, _) in piece[..name_end].match_indices(',') {
            let is_last = !piece[comma + 1..name_end].contains(',');
            if name_end == piece.len() || !is_last || piece[start..comma].contains('@') {
                entries.push(&piece[start..comma]);
                start = comma + 1;
            }
        }
        entries.push(piece[start..].trim_end_matches(','));
    }
    entries
        .into_iter()
        .filter(|entry| !entry.trim().is_empty())
        .take(limits::PARTICIPANTS)
        .map(NameEntry::new)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_display_name_loses_its_quotes_routing_and_remarks() {
        for (raw, expected) in [
            ("\"Ruiz, Ana (IT)\"", Some("Ruiz, Ana")),
            ("NOTES:Ana Ruiz/Sales/Acme@ACME", Some("Ana Ruiz")),
            ("Ana Ruiz, Head of Sales and Marketing", Some("Ana Ruiz")),
            ("'ana@x.org'", None),
            ("ana at x.org", None),
            ("12345", None),
        ] {
            assert_eq!(display_name(raw).as_deref(), expected, "{raw}");
        }
    }

    #[test]
    fn a_name_fits_only_an_address_that_it_shows_in() {
        for (entry, address, expected) in [
            ("Ana Ruiz", "a.ruiz@x.org", true),
            ("Ana Ruiz", "aruiz@x.org", true),
            ("Ana Ruiz", "bo.ruiz@x.org", false),
            ("Ana Ruiz <sales@x.org>", "Sales@x.org", true),
        ] {
            assert_eq!(NameEntry::new(entry).fits(address), expected, "{entry} {address}");
        }
    }

    #[test]
    fn a_name_header_is_not_split_inside_a_name() {
        let entries = split_name_header("Cy Dahl, Ruiz, Ana </O=X/CN=A>, Lund, Bo </O=X/CN=B>");
        let names = entries.into_iter().filter_map(|entry| entry.name).collect_vec();
        assert_eq!(names, ["Cy Dahl", "Ruiz, Ana", "Lund, Bo"]);
    }
}
