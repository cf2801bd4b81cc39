//! The words of a task that may point to people: names, addresses and roles.

use std::ops::Range;

use kith_domain::{normalise, record::Predicate};

use crate::{
    english::role_at,
    lexicon::{self, Class},
    reading::Tokens,
    token::{self, Shape},
};

/// The lengths, in characters, of the names looked for in a script without spaces.
const UNSPACED_NAMES: Range<usize> = 2..6;
const PHONE_DIGITS: usize = 7;

#[derive(Clone, Debug)]
pub struct NameWord {
    pub text: String,
    pub is_capitalised: bool,
    /// Whether it ends in an "s" that may be no part of the name.
    pub may_be_inflected: bool,
    /// The role that comes just before it, and whether it is the speaker's own.
    pub role: Option<(Predicate, bool)>,
}

/// "My sister", or "my sisters".
#[derive(Clone, Debug)]
pub struct OwnRole {
    pub phrase: String,
    pub word: &'static str,
    pub predicate: Predicate,
    /// Whether its holder is the predicate's object.
    pub is_upward: bool,
    pub is_plural: bool,
}

impl OwnRole {
    /// The words by which the owner may call this person in place of a name.
    pub fn synonyms(&self) -> Vec<String> {
        lexicon::names_for_role(self.word).collect()
    }

    /// Whether a relationship with this qualifier can be meant. One with none can, unless the
    /// predicate alone says nothing.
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

#[derive(Debug, Default)]
pub struct Task {
    /// Runs of words that could be names.
    pub names: Vec<Vec<NameWord>>,
    pub addresses: Vec<String>,
    pub roles: Vec<OwnRole>,
    /// Whether it asks about promises and debts.
    pub is_about_commitments: bool,
}

pub fn read(text: &str) -> Task {
    let (tokens, sentences) = token::whole(text);
    let mut task = Task::default();
    let numbers = text.split(|c: char| !c.is_ascii_digit() && !"+-() ".contains(c));
    let numbers =
        numbers.filter(|run| run.bytes().filter(u8::is_ascii_digit).count() >= PHONE_DIGITS);
    task.addresses.extend(numbers.map(|run| run.trim_matches([' ', '-']).to_owned()));
    for all in sentences.into_iter().map(|range| Tokens(&tokens[range])) {
        let mut run = Vec::new();
        for (at, token) in all.0.iter().enumerate() {
            let written = &text[token.span.clone()];
            let is_capitalised = token.shape == Shape::Capital && at > 0;
            let is_unspaced = token.is_word() && written.chars().any(normalise::is_unspaced);
            let stands_alone = token.word.is_given_name()
                && (token.shape == Shape::Capital && !all.at(at + 1).has(Class::Pronoun)
                    || all.before(at).among(&["to", "with", "about", "from"])
                        && !all.at(at + 1).word.is_any(&[Class::Determiner, Class::Pronoun]));
            if token.is_word()
                && !is_unspaced
                && (!token.word.is_ordinary()
                    || stands_alone
                    || is_capitalised
                        && !token.word.is_grammar()
                        && !token.has(Class::Title)
                        && token.word.role.is_none_or(|role| role.is_trade))
            {
                let role =
                    all.before(at).word.role.filter(|role| !role.is_trade).and_then(|role| {
                        let owner = (at.saturating_sub(4)..at).rfind(|word| {
                            all.at(*word).has(Class::Possessive) || all.at(*word).is("'s")
                        })?;
                        Some((role.predicate, all.at(owner).among(&["my", "our"])))
                    });
                let may_be_inflected = written.ends_with('s')
                    && !token.word.is_given_name()
                    && (token.shape == Shape::Lower || all.before(at).among(&["two", "both"]));
                run.push(NameWord { text: written.into(), is_capitalised, may_be_inflected, role });
                continue;
            }
            task.names.extend(Some(std::mem::take(&mut run)).filter(|run| !run.is_empty()));
            let chars: Vec<char> = written.chars().filter(|_| is_unspaced).collect();
            let parts = UNSPACED_NAMES.flat_map(|length| chars.windows(length));
            task.names.extend(parts.map(|part| {
                vec![NameWord {
                    text: part.iter().collect(),
                    is_capitalised: false,
                    may_be_inflected: false,
                    role: None,
                }]
            }));
            if token.shape == Shape::Code && written.contains('@') {
                task.addresses
                    .push(written.trim_matches(['<', '>', '(', '"', '\'', ';', ':']).into());
            }
            task.is_about_commitments |= token.word.is_any(&[Class::Owe, Class::Promise])
                || token.among(&["outstanding", "waiting", "commitments", "due"]);
            let is_bare = token.word.role.is_some_and(|role| role.is_name)
                && !all.before(at).word.is_any(&[Class::Possessive, Class::Determiner])
                && !all.before(at).is("'s");
            let role = (token.among(&["my", "our"]) || is_bare)
                .then(|| role_at(all, at + usize::from(!is_bare)))
                .flatten();
            // Beside a name, the name decides.
            let is_named = |end: usize| {
                let next = all.at(all.skip(end, |token| token.is(",")));
                next.word.is_given_name() && !next.word.is_ordinary()
                    || next.shape == Shape::Capital && !next.word.is_ordinary()
            };
            task.roles.extend(role.filter(|(_, words)| !is_named(words.end)).map(
                |(role, words)| OwnRole {
                    phrase: text[all.span(&(at..words.end))].into(),
                    word: role.word,
                    predicate: role.predicate,
                    is_upward: role.is_upward,
                    is_plural: role.is_plural,
                },
            ));
        }
        task.names.extend(Some(run).filter(|run| !run.is_empty()));
    }
    task
}
