//! Statistics that are gathered while the inputs are first read. An import uses them to work out
//! which addresses are the owner's and which are mailing lists.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use kith_domain::{Instant, command::ItemKind, identity::Name, record::Channel};

use crate::{addresses::looks_like_a_list, message::Message};

/// An address or a name is frequent if it has at least one part in this many of the total count.
const MIN_SHARE_DIVISOR: usize = 20;

/// How often one address occurs in the mail.
#[derive(Default)]
struct AddressCounts {
    /// How often it is the sender, or one of the first three in To.
    messages: usize,
    /// The mails that it sent.
    sent: usize,
    /// The mails that it sent and that are in a folder for sent mail.
    filed_as_sent: usize,
    /// How many mails it sent under each display name.
    names: HashMap<String, usize>,
}

/// What the messages of an import show as a whole. Skipped messages only add to the known lists.
#[derive(Default)]
pub struct Survey {
    /// The times of the earliest and the latest message.
    pub span: Option<(Instant, Instant)>,
    /// How many of the messages are mail.
    pub mails: usize,
    pub channels: BTreeSet<Channel>,
    /// How many are meetings, turns of chats between people, and contact cards.
    pub meetings: usize,
    pub chat_turns: usize,
    pub contacts: usize,
    /// Each warning that a reader gave, with the number of messages that it was given for.
    pub warnings: BTreeMap<String, usize>,
    /// The first address that a file gave as the owner's.
    pub declared_owner: Option<String>,
    /// The addresses that a `List-Post` header names, in lower case.
    lists: HashSet<String>,
    /// The counts for each address, in lower case.
    addresses: HashMap<String, AddressCounts>,
}

/// The keys of a map that are frequent by [`MIN_SHARE_DIVISOR`], the most frequent first.
fn frequent_keys<V>(map: &HashMap<String, V>, count_of: impl Fn(&V) -> usize) -> Vec<String> {
    let counts = map.iter().map(|(key, value)| (key, count_of(value)));
    let total: usize = counts.clone().map(|(_, count)| count).sum();
    let frequent = counts.filter(|(_, count)| *count > 0 && count * MIN_SHARE_DIVISOR >= total);
    frequent
        .sorted_by_key(|(key, count)| (std::cmp::Reverse(*count), *key))
        .map(|(key, _)| key.clone())
        .collect()
}

impl Survey {
    /// Counts one message.
    pub(crate) fn add(&mut self, message: &Message) {
        self.lists.extend(message.list.as_ref().map(|list| list.to_lowercase()));
        for warning in &message.warnings {
            *self.warnings.entry(warning.clone()).or_default() += 1;
        }
        self.declared_owner = self.declared_owner.take().or_else(|| message.declared_owner.clone());
        if message.skip.is_some() {
            return;
        }
        match message.kind {
            ItemKind::Message => {}
            ItemKind::Meeting => self.meetings += 1,
            ItemKind::ChatTurn(_) => self.chat_turns += 1,
            // The time of a card is when it was edited, which says nothing of what the input covers.
            ItemKind::Contact(_) => return self.contacts += 1,
        }
        if let Some(at) = message.at {
            self.span =
                Some(self.span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
        }
        self.channels.extend(message.channel);
        if message.channel != Some(Channel::Email) {
            return;
        }
        self.mails += 1;
        for party in message.from.iter().chain(message.to.iter().take(3)) {
            self.addresses.entry(party.address.to_lowercase()).or_default().messages += 1;
        }
        if let Some(from) = &message.from {
            let counts = self.addresses.entry(from.address.to_lowercase()).or_default();
            counts.sent += 1;
            counts.filed_as_sent += usize::from(message.filed_as_sent);
            from.name.iter().for_each(|name| *counts.names.entry(name.clone()).or_default() += 1);
        }
    }

    /// Whether a header named this address as a mailing list's, or it has the form of one.
    pub fn is_list(&self, address: &str) -> bool {
        let address = address.to_lowercase();
        self.lists.contains(&address) || looks_like_a_list(&address)
    }

    /// The owner's addresses, as the folders of sent mail show them.
    ///
    /// The first is the most frequent sender in those folders. Another frequent sender is included
    /// only if it shares a display name, or the part before the `@`, with the first. Otherwise its
    /// mail is someone else's that was filed there.
    pub fn senders(&self) -> Vec<String> {
        let senders = frequent_keys(&self.addresses, |counts| counts.filed_as_sent);
        let names_and_local_part = |address: &String| {
            let names =
                self.names_of(address).into_iter().map(|name| Name::parse(&name).words.join(" "));
            names.chain(address.split('@').next().map(str::to_owned)).collect::<HashSet<_>>()
        };
        let first = senders.first().map(names_and_local_part).unwrap_or_default();
        senders
            .iter()
            .filter(|address| !names_and_local_part(address).is_disjoint(&first))
            .cloned()
            .collect()
    }

    /// Whether this address sent any of the mail.
    pub fn has_written(&self, address: &str) -> bool {
        self.addresses.get(&address.to_lowercase()).is_some_and(|counts| counts.sent > 0)
    }

    /// A guess at the owner's address for when no mail is filed as sent: the sender who is on the
    /// most mails, provided that this is more than half of them.
    pub fn likeliest_owner(&self) -> Option<String> {
        let writers = self
            .addresses
            .iter()
            .filter(|(_, counts)| counts.sent > 0 && 2 * counts.messages > self.mails);
        writers
            .max_by_key(|(address, counts)| (counts.messages, *address))
            .map(|(address, _)| address.clone())
    }

    /// The display names under which an address often writes, the most frequent first.
    pub fn names_of(&self, address: &str) -> Vec<String> {
        let counts = self.addresses.get(&address.to_lowercase());
        counts.map(|counts| frequent_keys(&counts.names, |count| *count)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::Party;

    #[test]
    fn mail_of_others_in_the_sent_folder_does_not_make_them_the_owner() {
        let mut survey = Survey::default();
        for (name, address) in [
            ("Vi Tormar", "vi@x.org"),
            ("Vi Tormar", "VI@x.org"),
            ("Vi Tormar", "tormar@work.example"),
            ("Bo Lund", "bo@x.org"),
        ] {
            survey.add(&Message {
                channel: Some(Channel::Email),
                from: Some(Party { address: address.into(), name: Some(name.into()) }),
                filed_as_sent: true,
                ..Message::default()
            });
        }
        assert_eq!(survey.senders(), ["vi@x.org", "tormar@work.example"]);
    }
}
