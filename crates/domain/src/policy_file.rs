//! A policy as TOML. A file need hold only what it changes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use toml::Spanned;

use crate::{identity::RESOLVER_VERSION, limits, normalise, policy::Policy};

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct PolicyError {
    pub line: usize,
    pub problem: String,
}

/// Puts a word in the form in which it is compared.
type Fold = fn(&str) -> String;
type Words = Vec<Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    resolver_version: Option<Spanned<u32>>,
    #[serde(alias = "normalization_version")]
    normalisation_version: Option<Spanned<u32>>,
    role_mailboxes: Option<Words>,
    group_words: Option<Words>,
    pronouns: Option<Words>,
    anonymous_labels: Option<Words>,
    #[serde(default)]
    freshness: BTreeMap<Spanned<String>, Spanned<u32>>,
    nicknames: Option<BTreeMap<Spanned<String>, Words>>,
}

struct Text<'a>(&'a str);

impl Text<'_> {
    fn error(&self, offset: usize, problem: impl Into<String>) -> PolicyError {
        let line = 1 + self.0.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        PolicyError { line, problem: problem.into() }
    }

    fn word(&self, word: &Spanned<String>, fold: Fold) -> Result<String, PolicyError> {
        let folded = fold(word.get_ref());
        let is_fit = (1..=limits::NAME_CHARS).contains(&folded.chars().count())
            && !folded.contains(char::is_control);
        is_fit
            .then_some(folded)
            .ok_or_else(|| self.error(word.span().start, "expected a short word or phrase"))
    }

    fn words(&self, words: &Words, fold: Fold) -> Result<BTreeSet<String>, PolicyError> {
        words.iter().map(|word| self.word(word, fold)).collect()
    }
}

/// A whole address, or a local part without its separators.
fn mailbox(text: &str) -> String {
    let address = normalise::label(crate::record::IdentifierKind::Email, text, None, None);
    address.map_or_else(
        |_| normalise::name(text).replace(['.', '-', '_', '@'], ""),
        |label| label.normalised,
    )
}

impl Policy {
    pub fn to_toml(&self) -> String {
        toml::to_string_pretty(self).expect("a policy holds only strings, numbers and tables")
    }

    /// This policy with a file laid over it. A list or table of words replaces the whole one.
    pub fn amended(&self, toml: &str) -> Result<Policy, PolicyError> {
        let text = Text(toml.strip_prefix('\u{feff}').unwrap_or(toml));
        if text.0.trim().is_empty() {
            return Err(text.error(0, "the file is empty"));
        }
        let file: File = toml::from_str(text.0).map_err(|error| {
            text.error(error.span().map_or(0, |span| span.start), error.message())
        })?;
        let mut policy = self.clone();
        for (given, known) in [
            (file.resolver_version, RESOLVER_VERSION),
            (file.normalisation_version, normalise::VERSION),
        ] {
            if let Some(given) = given.filter(|given| *given.get_ref() != known) {
                return Err(
                    text.error(given.span().start, format!("this Kith has only version {known}"))
                );
            }
        }
        let lists: [(_, _, Fold); 4] = [
            (file.role_mailboxes, &mut policy.role_mailboxes, mailbox),
            (file.group_words, &mut policy.group_words, |word| {
                normalise::name(word).replace('.', "")
            }),
            (file.pronouns, &mut policy.pronouns, normalise::name),
            (file.anonymous_labels, &mut policy.anonymous_labels, normalise::name),
        ];
        for (given, list, fold) in lists {
            if let Some(given) = given {
                *list = text.words(&given, fold)?;
            }
        }
        if let Some(nicknames) = file.nicknames {
            let entry = |(name, forms)| {
                Ok((
                    text.word(name, normalise::searchable)?,
                    text.words(forms, normalise::searchable)?,
                ))
            };
            policy.nicknames = nicknames.iter().map(entry).collect::<Result<_, _>>()?;
        }
        for (kind, days) in file.freshness {
            let horizons = &mut policy.freshness;
            *match kind.get_ref().as_str() {
                "fact" => &mut horizons.fact,
                "preference" => &mut horizons.preference,
                "relationship" => &mut horizons.relationship,
                "commitment" => &mut horizons.commitment,
                "playbook_rule" => &mut horizons.playbook_rule,
                "entity" => &mut horizons.entity,
                other => {
                    let known =
                        "fact, preference, relationship, commitment, playbook_rule or entity";
                    return Err(text.error(
                        kind.span().start,
                        format!("unknown key `{other}`, expected {known}"),
                    ));
                }
            } = days.into_inner();
        }
        Ok(policy)
    }
}
