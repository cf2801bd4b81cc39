//! Verbs of several words, such as "tie the knot", which are read as the one verb that they mean.

use std::sync::LazyLock;

use foldhash::HashMap;
use itertools::Itertools;

use crate::{lexicon, lexicon::Class, reading::Tokens, token::Token};

const WILDCARD_WORDS: usize = 3;

/// The words before and after any `*`, and the verb that they stand for.
struct Idiom {
    before: &'static str,
    after: Option<&'static str>,
    meaning: &'static str,
}

static BY_VERB: LazyLock<HashMap<&str, Vec<Idiom>>> = LazyLock::new(|| {
    let idioms = lexicon::lines(include_str!("../vocabulary/idioms.txt")).filter_map(|line| {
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
    /// Where its words after the verb are.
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

/// Gives each idiom's verb its meaning, and makes its other words count as adverbs.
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
