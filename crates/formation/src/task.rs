//! Finds the words of a task that may refer to people: names, addresses and roles. A task is the
//! text for which an assistant asks Kith for context, such as "Plan a dinner for my sister and
//! Ana".

use std::ops::Range;

use kith_domain::{normalise, record::Predicate};

use crate::{
    lexicon::{self, Class},
    text::{
        roles::{RoleMatch, role_at},
        token::{Shape, Token, Tokens},
        tokenizer::{Tokenized, tokenize},
    },
};

/// The lengths, in characters, of the names that are looked for in a script without spaces.
const UNSPACED_NAMES: Range<usize> = 2..6;
/// A run of at least this many digits is taken for a phone number.
const PHONE_DIGITS: usize = 7;

/// A word of a task that could be part of a name.
#[derive(Clone, Debug)]
pub struct NameWord {
    /// The word as it was written.
    pub text: String,
    /// Whether it has a capital although it is not the first word of its sentence.
    pub is_capitalised: bool,
    /// Whether it ends in an "s" that may be a plural or a possessive: "anas", "both Sams".
    pub may_be_inflected: bool,
    /// The role just before it, and whether that role is the owner's. It is `(Sibling, true)` in
    /// "my sister Maya", and `(Sibling, false)` in "her sister Maya".
    pub role: Option<(Predicate, bool)>,
}

/// A role by which the owner refers to someone without naming them: "my sister", "my sisters".
#[derive(Clone, Debug)]
pub struct OwnRole {
    /// The words as they were written.
    pub phrase: String,
    /// The usual word for the role: "mother" for "mum".
    pub word: &'static str,
    pub predicate: Predicate,
    /// Whether the person with the role is the object of the predicate, as "my boss" is of
    /// `ReportsTo`.
    pub is_upward: bool,
    pub is_plural: bool,
}

impl OwnRole {
    /// The words that the owner may use as this person's name, such as "dad" and "papa".
    pub fn synonyms(&self) -> Vec<String> {
        lexicon::names_for_role(self.word).collect()
    }

    /// Whether a stored relationship with this qualifier can be the one meant: "my sister" does not
    /// fit "brother". A relationship with no qualifier fits, unless its predicate is `Other`.
    pub fn fits(&self, qualifier: Option<&str>) -> bool {
        let Some(qualifier) = qualifier.map(normalise::name) else {
            return self.predicate != Predicate::Other;
        };
        let mut own = qualifier
            .rsplit(' ')
            .chain([&*qualifier])
            .filter_map(|word| lexicon::word(&word.replace(' ', "_")).role);
        let is_general =
            self.word == self.predicate.to_string() || self.predicate == Predicate::ReportsTo;
        is_general
            || own.next().map_or(self.predicate != Predicate::Other, |role| {
                role.word == self.word || self.word.ends_with(&format!("_{}", role.word))
            })
    }
}

/// What the words of a task say about whom it concerns.
#[derive(Debug, Default)]
pub struct Task {
    /// Each run of consecutive words that could be a name.
    pub names: Vec<Vec<NameWord>>,
    /// Email addresses and phone numbers.
    pub addresses: Vec<String>,
    pub roles: Vec<OwnRole>,
    /// Whether the task asks about promises or debts: "What do I owe Ana?".
    pub is_about_commitments: bool,
}

/// Finds the possible names, the addresses and the owner's roles in a task.
pub fn read(text: &str) -> Task {
    let Tokenized { tokens, sentences } = tokenize(text);
    let mut task = Task::default();
    let numbers = text.split(|c: char| !c.is_ascii_digit() && !"+-() ".contains(c));
    let numbers =
        numbers.filter(|run| run.bytes().filter(u8::is_ascii_digit).count() >= PHONE_DIGITS);
    task.addresses.extend(numbers.map(|run| run.trim_matches([' ', '-']).to_owned()));
    for sentence in sentences {
        task.add_sentence(text, Tokens(&tokens[sentence]));
    }
    task
}

impl Task {
    fn add_sentence(&mut self, text: &str, all: Tokens) {
        let mut run = Vec::new();
        for (at, token) in all.0.iter().enumerate() {
            let written = &text[token.span.clone()];
            if let Some(word) = name_word(all, at, written) {
                run.push(word);
                continue;
            }
            self.names.extend(Some(std::mem::take(&mut run)).filter(|run| !run.is_empty()));
            if is_unspaced(token, written) {
                self.names.extend(unspaced_names(written));
            }
            if token.shape == Shape::Code && written.contains('@') {
                self.addresses
                    .push(written.trim_matches(['<', '>', '(', '"', '\'', ';', ':']).into());
            }
            self.is_about_commitments |= token.word.is_any(&[Class::Owe, Class::Promise])
                || token.among(&["outstanding", "waiting", "commitments", "due"]);
            self.roles.extend(own_role(text, all, at));
        }
        self.names.extend(Some(run).filter(|run| !run.is_empty()));
    }
}

/// Whether a word is in a script that puts no spaces between words, such as Japanese.
fn is_unspaced(token: &Token, written: &str) -> bool {
    token.is_word() && written.chars().any(normalise::is_unspaced)
}

/// Every short run of characters in text without spaces, since any of them could be a name.
fn unspaced_names(written: &str) -> Vec<Vec<NameWord>> {
    let chars: Vec<char> = written.chars().collect();
    let parts = UNSPACED_NAMES.flat_map(|length| chars.windows(length));
    let names = parts.map(|part| {
        vec![NameWord {
            text: part.iter().collect(),
            is_capitalised: false,
            may_be_inflected: false,
            role: None,
        }]
    });
    names.collect()
}

/// The token at `at`, if it could be part of a name. It could if it is not an English word, if it
/// is a given name in a likely place ("with Will"), or if it has a capital inside the sentence.
fn name_word(all: Tokens, at: usize, written: &str) -> Option<NameWord> {
    let token = all.at(at);
    let is_capitalised = token.shape == Shape::Capital && at > 0;
    let stands_alone = token.word.is_given_name()
        && (token.shape == Shape::Capital && !all.at(at + 1).has(Class::Pronoun)
            || all.before(at).among(&["to", "with", "about", "from"])
                && !all.at(at + 1).word.is_any(&[Class::Determiner, Class::Pronoun]));
    let could_be_name = !token.word.is_ordinary()
        || stands_alone
        || is_capitalised
            && !token.word.is_grammar()
            && !token.has(Class::Title)
            && token.word.role.is_none_or(|role| role.is_occupation);
    if !token.is_word() || is_unspaced(token, written) || !could_be_name {
        return None;
    }
    let role = all.before(at).word.role.filter(|role| !role.is_occupation).and_then(|role| {
        let owner = (at.saturating_sub(4)..at)
            .rfind(|word| all.at(*word).has(Class::Possessive) || all.at(*word).is("'s"))?;
        Some((role.predicate, all.at(owner).among(&["my", "our"])))
    });
    let may_be_inflected = written.ends_with('s')
        && !token.word.is_given_name()
        && (token.shape == Shape::Lower || all.before(at).among(&["two", "both"]));
    Some(NameWord { text: written.into(), is_capitalised, may_be_inflected, role })
}

/// The owner's role that begins at a token: "my sister", or "Mum" alone. A role before a name, as
/// in "my sister Maya", is left out, because the name is more exact.
fn own_role(text: &str, all: Tokens, at: usize) -> Option<OwnRole> {
    let token = all.at(at);
    let is_bare = token.word.role.is_some_and(|role| role.is_name)
        && !all.before(at).word.is_any(&[Class::Possessive, Class::Determiner])
        && !all.before(at).is("'s");
    if !token.among(&["my", "our"]) && !is_bare {
        return None;
    }
    let RoleMatch { role, words } = role_at(all, at + usize::from(!is_bare))?;
    let next = all.at(all.skip(words.end, |token| token.is(",")));
    let is_named =
        !next.word.is_ordinary() && (next.word.is_given_name() || next.shape == Shape::Capital);
    (!is_named).then(|| OwnRole {
        phrase: text[all.span(&(at..words.end))].into(),
        word: role.word,
        predicate: role.predicate,
        is_upward: role.is_upward,
        is_plural: role.is_plural,
    })
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::read;

    #[test]
    fn a_role_beside_a_name_gives_way_to_the_name() {
        for (text, names, roles) in [
            ("Plan a dinner for my sister and Ana", "Ana", "my sister"),
            ("Plan a dinner for my sister Maya Chen", "Maya Chen", ""),
            ("What should I buy for Mum?", "", "Mum"),
        ] {
            let task = read(text);
            assert_eq!(task.names.iter().flatten().map(|word| &word.text).join(" "), names);
            assert_eq!(task.roles.iter().map(|role| &role.phrase).join(" "), roles);
        }
    }
}
