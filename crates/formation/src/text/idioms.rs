//! Rewrites a verb of several words as the one verb that it means, so that "tied the knot" is read
//! as "married". The idioms are listed in `vocabulary/idioms.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;
use itertools::Itertools;

use super::token::{Token, Tokens};
use crate::lexicon::{self, Class};

/// The most words that a `*` in an idiom can stand for.
const WILDCARD_WORDS: usize = 3;

/// The part of an idiom after its verb. In `put * in touch = introduce`, `before` is empty, `after`
/// is "in touch", and `meaning` is "introduce".
struct Idiom {
    before: &'static str,
    after: Option<&'static str>,
    meaning: &'static str,
}

/// The idioms, by the base form of their verb.
static BY_VERB: LazyLock<HashMap<&str, Vec<Idiom>>> = LazyLock::new(|| {
    let idioms = lexicon::lines(include_str!("../../vocabulary/idioms.txt")).filter_map(|line| {
        let (verb, (words, meaning)) =
            line.split_once(' ').and_then(|(verb, rest)| Some((verb, rest.split_once(" = ")?)))?;
        let (before, after) = words
            .split_once('*')
            .map_or((words, None), |(before, after)| (before, Some(after.trim())));
        Some((verb, Idiom { before: before.trim(), after, meaning }))
    });
    idioms.into_group_map().into_iter().collect()
});

impl Idiom {
    /// The indexes of the idiom's other words, if they follow the verb at index `verb`.
    fn places(&self, all: Tokens, verb: usize) -> Option<Vec<usize>> {
        let count = |words: &str| words.split_whitespace().count();
        let next = verb + 1 + count(self.before);
        (self.before.is_empty() || all.spell(verb + 1, self.before)).then_some(())?;
        let later = self.after.map(|words| {
            let start = (next + 1..=next + WILDCARD_WORDS).find(|at| all.spell(*at, words))?;
            Some(start..start + count(words))
        });
        Some((verb + 1..next).chain(later.unwrap_or(Some(0..0))?).collect())
    }
}

/// Gives the verb of each idiom in a sentence its meaning. The idiom's other words become adverbs
/// with no text, which later rules skip.
pub fn rewrite(sentence: &mut [Token]) {
    for verb in 0..sentence.len() {
        let all = Tokens(sentence);
        let token = &sentence[verb];
        let idioms =
            BY_VERB.get(token.word.lemma).filter(|_| !all.before(verb).has(Class::Determiner));
        let found = idioms
            .into_iter()
            .flatten()
            .find_map(|idiom| Some((idiom.meaning, idiom.places(all, verb)?)));
        let Some((meaning, places)) = found else { continue };
        sentence[verb].word = lexicon::inflected(meaning, token.word.forms);
        for at in places {
            sentence[at].word = lexicon::word("duly");
            sentence[at].text = "".into();
        }
    }
}
