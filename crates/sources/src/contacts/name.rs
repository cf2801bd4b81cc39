//! Choosing the name to show from the whole name and the parts that a card gives.

use itertools::Itertools;
use kith_domain::limits;
use serde::{Deserialize, Serialize};

use crate::single_line::single_line;

/// Unlike a degree, these suffixes tell two people apart, so they stay in a name.
const GENERATIONS: [&str; 7] = ["jr", "sr", "junior", "senior", "ii", "iii", "iv"];
const TITLES: [&str; 14] = [
    "mr", "mrs", "ms", "miss", "mx", "dr", "prof", "rev", "sir", "herr", "frau", "mme", "mlle",
    "sra",
];

/// A name as a card writes it. A part that the card does not give is empty.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NameParts {
    pub full: String,
    pub prefix: String,
    pub given: String,
    pub middle: String,
    pub family: String,
    pub suffix: String,
}

/// Whether a word is a title such as "Dr.".
pub fn is_title(word: &str) -> bool {
    TITLES.contains(&bare(word).as_str())
}

/// Whether a text can be a name. Phones fill the name of a nameless card with its number or address.
pub fn is_name(text: &str) -> bool {
    let text = text.trim();
    let is_address = !text.contains(' ')
        && text.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    let digits = text.strip_prefix('+').unwrap_or(text);
    let is_number = digits.chars().all(|c| c.is_numeric() || " -()./?#*".contains(c));
    !is_address && !is_number
}

/// Divides a name for the apps that ask for its parts. The family name is taken to be the last word,
/// with any particles before it and any generation after it, as in "van der Berg Jr.".
pub fn given_and_family(name: &str) -> (&str, &str) {
    let without_generation = name.rsplit_once(' ').filter(|(_, last)| is_generation(last));
    let last_gap = without_generation.map_or(name, |(rest, _)| rest).rfind(' ');
    let mut gaps = name.match_indices(' ').map(|(at, _)| at);
    let before_particle = gaps.find(|at| name[at + 1..].starts_with(char::is_lowercase));
    before_particle.or(last_gap).map_or((name, ""), |at| (&name[..at], &name[at + 1..]))
}

/// A word in lower case, without punctuation.
fn bare(word: &str) -> String {
    word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty())
}

fn has_word(text: &str, word: &str) -> bool {
    words(text).any(|other| bare(other) == bare(word))
}

fn is_generation(word: &str) -> bool {
    GENERATIONS.contains(&bare(word).as_str())
}

/// Whether a text is in Chinese characters, kana or Hangul, in which the family name comes first.
fn is_east_asian(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '\u{3005}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'))
}

impl NameParts {
    /// The name to show, without titles and degrees.
    pub fn shown(&self) -> Option<String> {
        let parts =
            [&self.full, &self.prefix, &self.given, &self.middle, &self.family, &self.suffix];
        let [full, prefix, given, middle, family, suffix] =
            parts.map(|part| single_line(part, limits::NAME_CHARS));
        let mut tidy = NameParts { full, prefix, given, middle, family, suffix };
        tidy.divide_at_comma();
        let is_reversed = tidy.has_both() && tidy.full.starts_with(&format!("{},", tidy.family));
        let is_reversed = is_reversed && !tidy.full.starts_with(&format!("{} ", tidy.given));
        let name = if is_name(&tidy.full) && !is_reversed { tidy.trimmed() } else { tidy.joined() };
        Some(single_line(&name, limits::NAME_CHARS)).filter(|name| is_name(name))
    }

    /// Takes the parts from a whole name such as "Falk, Ines", if the card gives none.
    fn divide_at_comma(&mut self) {
        let Some((family, given)) = self.full.split_once(", ") else { return };
        let is_given_name = |word: &str| {
            let capitals = word.chars().filter(|c| c.is_uppercase()).count();
            let is_capitalised = word.starts_with(char::is_uppercase) && !word.contains(',');
            is_capitalised && (capitals == 1 || word.contains('-')) && !is_generation(word)
        };
        // "Tom Hale, Norvik" is a name and a remark, so only a particle may precede the family name.
        let is_one_name =
            family.rsplit(' ').skip(1).all(|word| word.starts_with(char::is_lowercase));
        let has_no_parts = self.given.is_empty() && self.family.is_empty();
        if has_no_parts && is_one_name && given.split(' ').all(is_given_name) {
            self.given = given.to_owned();
            self.family = family.to_owned();
        }
    }

    /// Whether the card gives both a given name and a family name.
    pub fn has_both(&self) -> bool {
        !self.given.trim().is_empty() && !self.family.trim().is_empty()
    }

    /// The whole name, less the words of the prefix at its start and of the suffix at its end.
    fn trimmed(&self) -> String {
        let all = self.full.split(' ').collect_vec();
        let mut kept = &all[..];
        while let [first, rest @ ..] = kept
            && !rest.is_empty()
            && (has_word(&self.prefix, first) || is_title(first) && rest.len() > 1)
            && !has_word(&self.given, first)
        {
            kept = rest;
        }
        while let [rest @ .., last] = kept
            && !rest.is_empty()
            && has_word(&self.suffix, last)
            && !is_generation(last)
        {
            kept = rest;
        }
        let name = kept.join(" ");
        if self.full.ends_with(&name) { name } else { name.trim_end_matches(',').to_owned() }
    }

    /// The name that the parts make.
    fn joined(&self) -> String {
        // LinkedIn has no field for degrees, so people add them to their family name: "Lee, PhD".
        let with_degrees = self.family.split_once(',').filter(|_| self.has_both());
        let (family, degrees) = with_degrees.unwrap_or((&self.family, ""));
        if is_east_asian(family) && is_east_asian(&self.given) {
            return format!("{family}{}{}", self.middle, self.given);
        }
        // A column that is only headed "Name" may hold a part of the name, or all of it.
        let parts = if family.starts_with(&format!("{} ", self.given)) {
            vec![family]
        } else if self.given.ends_with(&format!(" {family}")) {
            vec![self.given.as_str()]
        } else {
            vec![&self.given, &self.middle, family]
        };
        let generation = words(degrees).chain(words(&self.suffix)).find(|word| is_generation(word));
        parts.into_iter().chain(generation).join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_shown_in_speaking_order_without_titles() {
        for (fields, expected) in [
            ("Dr. Ines Falk, PhD|Dr.|Ines||Falk|PhD", Some("Ines Falk")),
            ("Prof Dr Ines Falk|||||", Some("Ines Falk")),
            ("Falk, Ines||Ines||Falk|", Some("Ines Falk")),
            ("van Dijk, Anna M.|||||", Some("Anna M. van Dijk")),
            ("Annan, Ann|||||", Some("Ann Annan")),
            ("Tom Hale, Norvik|||||", Some("Tom Hale, Norvik")),
            ("Hale, PhD|||||", Some("Hale, PhD")),
            ("Tom Hale Jr.||Tom||Hale|Jr.", Some("Tom Hale Jr.")),
            ("|Mr|Tom|Lee|Hale|III, MD", Some("Tom Lee Hale III")),
            ("||Tom||Hale, MBA|", Some("Tom Hale")),
            ("Nagy Anna||Anna||Nagy|", Some("Nagy Anna")),
            ("||美咲||高橋|", Some("高橋美咲")),
            ("||Ines||Ines Falk|", Some("Ines Falk")),
            ("ines@post.example||Ines|||", Some("Ines")),
            ("+44 7700 900100|||||", None),
        ] {
            let (full, prefix, given, middle, family, suffix) =
                fields.split('|').map(str::to_owned).collect_tuple().unwrap();
            let parts = NameParts { full, prefix, given, middle, family, suffix };
            assert_eq!(parts.shown().as_deref(), expected, "{fields}");
        }
    }
}
