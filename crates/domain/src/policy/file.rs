//! Reading and writing a policy as TOML. A file needs to hold only what it changes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use toml::Spanned;

use crate::{
    identity::RESOLVER_VERSION,
    limits, normalise,
    record::{Horizons, IdentifierKind, Policy},
};

/// What is wrong with a policy file, and on which line.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct PolicyError {
    pub line: usize,
    pub problem: String,
}

/// A function that puts a word in the form in which it is compared.
type Normaliser = fn(&str) -> String;
type Words = Vec<Spanned<String>>;

/// What a policy file may hold. Each value keeps its place in the file, for error messages.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PolicyFile {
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

/// The text of a policy file.
struct PolicyText<'a>(&'a str);

impl PolicyText<'_> {
    /// Makes an error for the line that has a byte offset.
    fn error(&self, offset: usize, problem: impl Into<String>) -> PolicyError {
        let line = 1 + self.0.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        PolicyError { line, problem: problem.into() }
    }

    /// Normalises one word or phrase of a list, and checks its length.
    fn word(&self, word: &Spanned<String>, normaliser: Normaliser) -> Result<String, PolicyError> {
        let folded = normaliser(word.get_ref());
        let is_fit = (1..=limits::NAME_CHARS).contains(&folded.chars().count())
            && !folded.contains(char::is_control);
        is_fit
            .then_some(folded)
            .ok_or_else(|| self.error(word.span().start, "expected a short word or phrase"))
    }

    fn words(
        &self,
        words: &Words,
        normaliser: Normaliser,
    ) -> Result<BTreeSet<String>, PolicyError> {
        words.iter().map(|word| self.word(word, normaliser)).collect()
    }
}

/// Normalises an entry of `role_mailboxes`, which is a whole address or a local part. A local part
/// loses its separators, so `no-reply` becomes `noreply`.
fn normalise_mailbox(text: &str) -> String {
    let address = normalise::label(IdentifierKind::Email, text, None, None);
    address.map_or_else(
        |_| normalise::name(text).replace(['.', '-', '_', '@'], ""),
        |label| label.normalised,
    )
}

impl Policy {
    /// Writes the whole policy in the form that [`Policy::amended`] reads.
    pub fn to_toml(&self) -> String {
        toml::to_string_pretty(self).expect("a policy holds only strings, numbers and tables")
    }

    /// Returns this policy with a file laid over it. A list or a table of words in the file
    /// replaces the whole of the one in the policy.
    pub fn amended(&self, toml: &str) -> Result<Policy, PolicyError> {
        let text = PolicyText(toml.strip_prefix('\u{feff}').unwrap_or(toml));
        if text.0.trim().is_empty() {
            return Err(text.error(0, "the file is empty"));
        }
        let file: PolicyFile = toml::from_str(text.0).map_err(|error| {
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
        let lists: [(_, _, Normaliser); 4] = [
            (file.role_mailboxes, &mut policy.role_mailboxes, normalise_mailbox),
            (file.group_words, &mut policy.group_words, |word| {
                normalise::name(word).replace('.', "")
            }),
            (file.pronouns, &mut policy.pronouns, normalise::name),
            (file.anonymous_labels, &mut policy.anonymous_labels, normalise::name),
        ];
        for (given, list, normaliser) in lists {
            if let Some(given) = given {
                *list = text.words(&given, normaliser)?;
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
            *horizon(&mut policy.freshness, &kind, &text)? = days.into_inner();
        }
        Ok(policy)
    }
}

/// Returns the number of days that a key of the `freshness` table sets.
fn horizon<'a>(
    horizons: &'a mut Horizons,
    key: &Spanned<String>,
    text: &PolicyText,
) -> Result<&'a mut u32, PolicyError> {
    match key.get_ref().as_str() {
        "fact" => Ok(&mut horizons.fact),
        "preference" => Ok(&mut horizons.preference),
        "relationship" => Ok(&mut horizons.relationship),
        "commitment" => Ok(&mut horizons.commitment),
        "playbook_rule" => Ok(&mut horizons.playbook_rule),
        "entity" => Ok(&mut horizons.entity),
        other => {
            let known = "fact, preference, relationship, commitment, playbook_rule or entity";
            Err(text.error(key.span().start, format!("unknown key `{other}`, expected {known}")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_changes_only_what_it_holds() {
        let mut expected = Policy::standard().clone();
        expected.freshness.fact = 7;
        expected.role_mailboxes = BTreeSet::from(["noreply".to_owned()]);

        let file = "role_mailboxes = [\"No-Reply\"]\n[freshness]\nfact = 7";

        assert_eq!(Policy::standard().amended(file).unwrap(), expected);
    }

    #[test]
    fn a_mistake_is_reported_with_its_line() {
        for (file, line) in
            [("", 1), ("\nresolver_version = 9", 2), ("[freshness]\n\nfacts = 7", 3)]
        {
            assert_eq!(Policy::standard().amended(file).unwrap_err().line, line, "{file}");
        }
    }
}
