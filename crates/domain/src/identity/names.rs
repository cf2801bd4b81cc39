//! Comparing personal names. How alike two names are can prevent a link or suggest a merge, but is
//! never enough to make either.

use super::given_names::Sex;
use crate::{normalise, record::Policy};

/// Generational suffixes, each with its other spellings.
const GENERATIONS: &[&[&str]] = &[
    &["jr", "jnr", "junior", "filho"],
    &["sr", "snr", "senior"],
    &["ii", "2nd"],
    &["iii", "3rd", "neto"],
    &["iv", "4th"],
];

/// Titles, in groups. Titles from the second and the third group cannot be the same person's. Those
/// in the first group go with any other.
const TITLES: &[&[&str]] = &[
    &["dr", "prof", "rev", "mx", "phd", "md", "esq"],
    &["mr", "sir", "herr", "monsieur"],
    &["mrs", "ms", "miss", "dame", "frau", "madame"],
];

/// Returns the index of the group that has a word.
fn group_of(groups: &[&[&str]], word: &str) -> Option<usize> {
    groups.iter().position(|group| group.contains(&word))
}

/// Whether a part of a name is a title or a generational suffix.
fn is_affix(part: &str) -> bool {
    let word = normalise::searchable(part).replace(' ', "");
    group_of(GENERATIONS, &word).or(group_of(TITLES, &word)).is_some()
}

/// Returns a display name as one would say it, without quotes and with "Ruiz, Ana" turned into "Ana
/// Ruiz".
pub fn display_form(text: &str) -> String {
    let parts = text.trim_matches(['"', '\'', ' ']).split(',').map(str::trim);
    let (affixes, mut names): (Vec<_>, Vec<_>) =
        parts.filter(|part| !part.is_empty()).partition(|part| is_affix(part));
    if names.len() == 2 {
        names.reverse();
    }
    [names, affixes].concat().join(" ")
}

/// How two names compare, from the least alike to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// They name different people.
    Conflicting,
    /// They say nothing about each other, like a user name beside a full name.
    Unrelated,
    /// One is a shorter form of the other, as "J. Smith" is of "John Smith".
    Compatible,
    Same,
}

/// A personal name, taken apart for comparison.
#[derive(Clone, Debug)]
pub struct Name {
    /// The words of the name, folded for search, without titles and suffixes.
    pub words: Vec<String>,
    /// The group in `GENERATIONS` of the name's suffix, if it has one.
    generation: Option<usize>,
    /// The group in `TITLES` of the name's title, if it is one that tells people apart.
    title: Option<usize>,
    /// Whether it is written as a person's name, and not as a user name such as `jdoe` or `kit42`.
    is_personal: bool,
}

impl Name {
    /// Takes a display name apart. Any text is accepted.
    pub fn parse(text: &str) -> Name {
        // What follows in brackets is a remark, such as a department.
        let before_remark = text.split(['(', '[']).next().filter(|name| !name.trim().is_empty());
        let spoken = display_form(before_remark.unwrap_or(text));
        let folded = normalise::searchable(&spoken);
        let mut words: Vec<String> = folded.split_whitespace().map(str::to_owned).collect();
        let mut generation = None;
        let mut title = None;
        while let [first, .., last] = &words[..] {
            if let Some(group) = group_of(TITLES, first) {
                title = title.or(Some(group).filter(|group| *group > 0));
                words.remove(0);
            } else if is_affix(last) {
                generation = generation.or(group_of(GENERATIONS, last));
                words.pop();
            } else {
                break;
            }
        }
        let is_capitalised = spoken.split(['-', '\'']).all(|part| {
            let rest = || part.chars().skip(1);
            part.chars().all(char::is_alphabetic)
                && !part.starts_with(char::is_lowercase)
                && (rest().all(char::is_uppercase) || !rest().any(char::is_uppercase))
        });
        let is_personal = (spoken.contains(' ') || is_capitalised) && !spoken.contains('@');
        Name { words, generation, title, is_personal }
    }

    /// Whether it is a personal name with more than a given name.
    pub fn is_full(&self) -> bool {
        let unspaced = |word: &String| word.chars().all(normalise::is_unspaced);
        self.is_personal && (self.words.len() > 1 || self.words.iter().any(unspaced))
    }

    /// Returns what a title such as "Mrs" says about the bearer of the name.
    pub(super) fn sex_by_title(&self) -> Option<Sex> {
        self.title.map(|group| if TITLES[group].contains(&"mr") { Sex::Male } else { Sex::Female })
    }

    /// Returns a number that is roughly the same for names in the same script. Names in different
    /// scripts may be one person's, so they never conflict.
    fn script(&self) -> Option<u32> {
        let first = self.words.first()?.chars().next()?;
        Some(if normalise::is_unspaced(first) {
            u32::MAX
        } else {
            u32::from(first).max(0x2ff) >> 8
        })
    }

    /// Compares this name, which was just seen, with `other`, which is known. The order matters
    /// only for suffixes such as "Jr.".
    pub fn likeness(&self, other: &Name, policy: &Policy) -> Likeness {
        let differ = |a: Option<usize>, b: Option<usize>| a.zip(b).is_some_and(|(a, b)| a != b);
        // A known "Jr." may be seen without the suffix. But a name that is seen with "Jr." is not
        // that of a known person who has no suffix.
        let is_heir = self.generation.is_some_and(|seen| !GENERATIONS[seen].contains(&"sr"))
            && other.generation.is_none();
        if is_heir || differ(self.generation, other.generation) || differ(self.title, other.title) {
            return Likeness::Conflicting;
        }
        let mine = self.words.concat();
        let theirs = other.words.concat();
        if mine == theirs && self.generation == other.generation {
            return Likeness::Same;
        }
        let unspaced = mine.chars().chain(theirs.chars()).all(normalise::is_unspaced);
        let shortens = |a: &Name, b: &Name| abbreviates(&a.words, &b.words, policy);
        if mine == theirs
            || shortens(self, other)
            || shortens(other, self)
            || (unspaced && (is_half(&mine, &theirs) || is_half(&theirs, &mine)))
        {
            Likeness::Compatible
        } else if self.is_personal && other.is_personal && self.script() == other.script() {
            Likeness::Conflicting
        } else {
            Likeness::Unrelated
        }
    }

    /// Compares this name with all the names that one person is `known` by.
    pub fn likeness_to_any(&self, known: &[Name], policy: &Policy) -> Likeness {
        let each = || known.iter().map(|name| (self.likeness(name, policy), name.is_full()));
        let has = |wanted: Likeness, full_only: bool| {
            each().any(|(found, is_full)| found == wanted && (is_full || !full_only))
        };
        // "J. Smith" fits both John and Jane, so fitting it does not undo a conflict with either.
        match has(Likeness::Conflicting, false) {
            _ if has(Likeness::Same, false) => Likeness::Same,
            true if has(Likeness::Conflicting, true) || !has(Likeness::Compatible, true) => {
                Likeness::Conflicting
            }
            _ if has(Likeness::Compatible, false) => Likeness::Compatible,
            _ => Likeness::Unrelated,
        }
    }
}

/// Whether `short` can be the family name or the given name in `long`, which is in a script without
/// spaces. Just one more character at the end makes another given name: 李明 is not a part of 李明华.
fn is_half(short: &str, long: &str) -> bool {
    long.ends_with(short) || long.strip_prefix(short).is_some_and(|rest| rest.chars().count() > 1)
}

/// Whether each word of `short` stands, in order, for a word of `long`. Two words may be swapped,
/// because a family name comes first in many languages.
fn abbreviates(short: &[String], long: &[String], policy: &Policy) -> bool {
    let in_order = |words: &[&String]| {
        let mut rest = long.iter();
        words.iter().all(|word| rest.any(|full| stands_for(word, full, policy)))
    };
    match short {
        [] => false,
        [first, last] => in_order(&[first, last]) || in_order(&[last, first]),
        _ => in_order(&Vec::from_iter(short)),
    }
}

/// Whether one word is the same as the other, its initial or its nickname. A prefix is not enough:
/// Daniel is not Daniela.
pub(super) fn stands_for(word: &str, full: &str, policy: &Policy) -> bool {
    let one_way = |short: &str, long: &str| {
        (short.chars().count() == 1 && long.starts_with(short))
            || policy.nicknames.get(long).is_some_and(|nicknames| nicknames.contains(short))
    };
    word == full || one_way(word, full) || one_way(full, word)
}

#[cfg(test)]
mod tests {
    use super::{Likeness::*, *};

    #[track_caller]
    fn check(seen: &str, known: &[&str], expected: Likeness) {
        let known: Vec<Name> = known.iter().map(|name| Name::parse(name)).collect();
        assert_eq!(Name::parse(seen).likeness_to_any(&known, Policy::standard()), expected);
    }

    #[test]
    fn spelling_order_and_remarks_do_not_make_another_name() {
        check("Ruiz, Ana", &["Ana Ruiz"], Same);
        check("JOSE NUNEZ", &["José Núñez"], Same);
        check("Dr Ana Ruiz (Legal)", &["Ana Ruiz"], Same);
    }

    #[test]
    fn initials_and_nicknames_are_short_forms_and_prefixes_are_not() {
        check("J. Smith", &["John Smith"], Compatible);
        check("Ken Lay", &["Kenneth Lay"], Compatible);
        check("太郎", &["山田太郎"], Compatible);
        check("Daniel Roe", &["Daniela Roe"], Conflicting);
        check("李明", &["李明华"], Conflicting);
    }

    #[test]
    fn titles_and_generations_tell_relatives_apart() {
        check("Mrs Lee", &["Mr Lee"], Conflicting);
        check("Robert Hale Jr.", &["Robert Hale"], Conflicting);
        check("Robert Hale", &["Robert Hale Jr."], Compatible);
    }

    #[test]
    fn a_user_name_or_another_script_says_nothing() {
        check("kit42", &["Ana Ruiz"], Unrelated);
        check("山田太郎", &["Taro Yamada"], Unrelated);
    }

    #[test]
    fn fitting_a_short_form_does_not_undo_a_conflict() {
        check("Jane Smith", &["John Smith", "J. Smith"], Conflicting);
    }
}
