//! What the form of a mail address says about who holds it.

use super::names::Name;
use crate::{
    normalise,
    record::{IdentifierKind, Label},
};

/// How the word for a family begins in many languages.
const FAMILY_STEMS: [&str; 6] = ["famil", "famigl", "gezin", "rodzin", "rodina", "perhe"];
/// The words that join two names, as in `ana.and.bo@`.
const CONJUNCTIONS: [&str; 6] = ["and", "und", "et", "och", "og", "en"];

/// A mail address, taken apart.
pub struct Mailbox<'a> {
    /// The part before the `@`, without any `+tag`.
    pub local: &'a str,
    /// The runs of letters in that part, folded for search.
    pub words: Vec<String>,
    pub domain: &'a str,
}

impl<'a> Mailbox<'a> {
    /// Takes a label apart, if it is a mail address.
    pub fn of(label: &'a Label) -> Option<Mailbox<'a>> {
        let is_email = label.kind == IdentifierKind::Email;
        let (local, domain) = label.normalised.split_once('@').filter(|_| is_email)?;
        let local = local.split('+').next().unwrap_or(local);
        let folded = normalise::searchable(local);
        let words = folded.split(|c: char| c == ' ' || c.is_numeric());
        let words = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
        Some(Mailbox { local, words, domain })
    }

    /// Whether the address is made from a name as a person's own usually is. For Ana Ruiz these
    /// include `ana@`, `ana.ruiz@`, `aruiz7@`, `ruiz.a@` and `ar@`, but not `ruiz@`.
    pub fn spells(&self, name: &Name) -> bool {
        let Some((given, rest)) = name.words.split_first() else { return false };
        let letters = self.words.concat();
        let short_forms = |word: &String| [word.clone(), word.chars().take(1).collect()];
        let joins_given_name = |family: &String| {
            short_forms(given).iter().any(|given| {
                letters == format!("{family}{given}")
                    || short_forms(family).iter().any(|end| letters == format!("{given}{end}"))
            })
        };
        letters == *given || letters == name.words.concat() || rest.iter().any(joins_given_name)
    }

    /// Whether the address looks like that of the household of someone with this name, as
    /// `ruiz.family@`, `thelunds@`, `lunds@` and `anaandbo@` do.
    pub fn is_of_household(&self, name: &Name) -> bool {
        let letters = self.words.concat();
        let is_plural = |family: &String| {
            letters.starts_with(&format!("the{family}")) || letters == format!("{family}s")
        };
        let is_joined = |given: &String| {
            CONJUNCTIONS.iter().any(|and| {
                letters.contains(&format!("{given}{and}"))
                    || letters.contains(&format!("{and}{given}"))
            })
        };
        !self.spells(name)
            && (FAMILY_STEMS.iter().any(|stem| letters.contains(stem))
                || self.local.contains('&')
                || name.words.last().is_some_and(is_plural)
                || name.words.first().is_some_and(is_joined))
    }
}
