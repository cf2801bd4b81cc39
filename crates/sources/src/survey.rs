//! What a first reading of the input shows: its dates, its lists, and whose it seems to be.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use kith_domain::{Instant, identity::Name, record::Channel};

use crate::{Message, addresses::looks_like_a_list};

/// An address or name must be on one in so many of the messages to count as the owner's.
const ONE_IN: usize = 20;

#[derive(Default)]
struct Seen {
    messages: usize,
    written: usize,
    filed_as_sent: usize,
    names: HashMap<String, usize>,
}

#[derive(Default)]
pub struct Survey {
    pub span: Option<(Instant, Instant)>,
    pub mails: usize,
    pub channels: BTreeSet<Channel>,
    lists: HashSet<String>,
    addresses: HashMap<String, Seen>,
}

/// The keys with a fair share of the counts, commonest first.
fn leading<'a>(counts: impl Iterator<Item = (&'a String, usize)> + Clone) -> Vec<String> {
    let total: usize = counts.clone().map(|(_, count)| count).sum();
    let often = counts.filter(|(_, count)| *count > 0 && count * ONE_IN >= total);
    often
        .sorted_by_key(|(key, count)| (std::cmp::Reverse(*count), *key))
        .map(|(key, _)| key.clone())
        .collect()
}

impl Survey {
    pub(crate) fn add(&mut self, message: &Message) {
        self.lists.extend(message.list.as_ref().map(|list| list.to_lowercase()));
        if message.skip.is_some() {
            return;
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
            let seen = self.addresses.entry(from.address.to_lowercase()).or_default();
            seen.written += 1;
            seen.filed_as_sent += usize::from(message.filed_as_sent);
            from.name.iter().for_each(|name| *seen.names.entry(name.clone()).or_default() += 1);
        }
    }

    pub fn is_list(&self, address: &str) -> bool {
        let address = address.to_lowercase();
        self.lists.contains(&address) || looks_like_a_list(&address)
    }

    /// The commonest sender of the mail filed as sent, and other senders there who write under
    /// the same name or mailbox. Anyone else's mail was only filed there.
    pub fn senders(&self) -> Vec<String> {
        let all =
            leading(self.addresses.iter().map(|(address, seen)| (address, seen.filed_as_sent)));
        let marks = |address: &String| {
            let names =
                self.names_of(address).into_iter().map(|name| Name::parse(&name).words.join(" "));
            names.chain(address.split('@').next().map(str::to_owned)).collect::<HashSet<_>>()
        };
        let first = all.first().map(marks).unwrap_or_default();
        all.iter().filter(|address| !marks(address).is_disjoint(&first)).cloned().collect()
    }

    pub fn has_written(&self, address: &str) -> bool {
        self.addresses.get(&address.to_lowercase()).is_some_and(|seen| seen.written > 0)
    }

    /// Where nothing is filed as sent: the writer who is on most messages, if on more than half.
    pub fn likeliest_owner(&self) -> Option<String> {
        let writers = self
            .addresses
            .iter()
            .filter(|(_, seen)| seen.written > 0 && 2 * seen.messages > self.mails);
        writers
            .max_by_key(|(address, seen)| (seen.messages, *address))
            .map(|(address, _)| address.clone())
    }

    /// The names that an address writes under.
    pub fn names_of(&self, address: &str) -> Vec<String> {
        let seen = self.addresses.get(&address.to_lowercase());
        seen.map(|seen| leading(seen.names.iter().map(|(name, count)| (name, *count))))
            .unwrap_or_default()
    }
}
