//! An import's `with` and `exclude` filters.
//!
//! The import's record must name nobody, so it holds each filter as a keyed hash. A message matches a
//! filter if one of its addresses, domains or folders has the same hash.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{Id, Refusal, command::ItemKind, normalise, record::Verification};
use kith_sources::Message;

use super::Imports;
use crate::{Caller, Result, store::Keys};

/// Hashes filters and messages in the same way.
#[derive(Clone, Copy)]
pub struct FilterHasher<'a> {
    pub keys: &'a Keys,
    /// The owner's country, in which a phone number with no country code is read.
    pub country: Option<&'a str>,
}

impl FilterHasher<'_> {
    /// Hashes an address, a number, an `@domain` or a folder's name, after normalising it.
    pub fn hash(&self, text: &str) -> String {
        let text = text.trim_start_matches('@').trim_end_matches(".mbox");
        let normalised = normalise::contact(text, self.country)
            .map_or_else(|| normalise::name(text), |label| label.normalised);
        hex::encode(&self.keys.hash("import filter", &[normalised.as_bytes()])[..16])
    }

    /// The hashes of all filters that a message matches.
    pub fn hashes_of(&self, message: &Message) -> HashSet<String> {
        let addresses = message.parties().flat_map(|party| address_and_domains(&party.address));
        let folders = message.folders.iter().flat_map(|folder| parts_and_whole(folder));
        let in_chat = match &message.kind {
            ItemKind::ChatTurn(turn) => turn.correspondent.as_deref(),
            _ => None,
        };
        let texts = addresses.chain(in_chat).chain(folders).filter(|text| !text.is_empty());
        texts.map(|text| self.hash(text)).collect()
    }
}

/// An address, its domain, and every domain above that one. The domain of a phone number is empty.
fn address_and_domains(address: &str) -> impl Iterator<Item = &str> {
    let domain = address.split_once('@').map_or("", |(_, domain)| domain);
    let parent_domains = domain.match_indices('.').map(|(dot, _)| &domain[dot + 1..]);
    [address, domain].into_iter().chain(parent_domains)
}

/// Each part of a folder's path, and then the whole path.
fn parts_and_whole(folder: &str) -> impl Iterator<Item = &str> {
    folder.split(['/', '.']).chain([folder])
}

impl Imports {
    /// The addresses that one item of `with` stands for. The id of a person stands for those of their
    /// addresses and numbers that are confirmed, or that were seen in use.
    pub(super) async fn addresses_for(&self, caller: &Caller, filter: &str) -> Result<Vec<String>> {
        let Ok(id) = filter.parse::<Id>() else {
            if filter.starts_with('@') || normalise::contact(filter, None).is_some() {
                return Ok(vec![filter.to_owned()]);
            }
            let problem = "must be mail addresses, @domains, phone numbers or ids of people";
            return Err(Refusal::invalid("with", problem).into());
        };
        let mut reader = self.store.reader_now(caller).await?;
        let person = reader.resolve(|renderer| renderer.identified_person(id)).await?;
        let identifiers = person.ok_or(Refusal::not_found("with"))?.identifiers;
        let verified = identifiers.into_iter().filter(|identifier| {
            identifier.kind.is_contact() && identifier.verification >= Verification::ChannelObserved
        });
        let addresses = verified.map(|identifier| identifier.value).collect_vec();
        if addresses.is_empty() {
            let problem = "names someone with no confirmed address or number";
            return Err(Refusal::invalid("with", problem).into());
        }
        Ok(addresses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_matches_its_domain_and_those_above_it() {
        let texts = address_and_domains("ana@mail.example.com").collect_vec();
        assert_eq!(texts, ["ana@mail.example.com", "mail.example.com", "example.com", "com"]);
    }

    #[test]
    fn a_folder_matches_each_part_of_its_path() {
        let texts = parts_and_whole("INBOX.Work/Old").collect_vec();
        assert_eq!(texts, ["INBOX", "Work", "Old", "INBOX.Work/Old"]);
    }
}
