//! Statistics that are gathered while the inputs are first read. An import uses them to work out
//! which addresses are the owner's and which are mailing lists.

mod labels;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use kith_domain::{
    Instant,
    command::ItemKind,
    identity::{Likeness, Name},
    record::{Channel, Policy},
};

use self::labels::LabelCounts;
use crate::{
    addresses::looks_like_a_list,
    folders,
    message::{Message, Party},
};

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
    labels: LabelCounts,
    /// How many mails that are filed as sent come from each sender who has no mail address.
    unaddressed_senders: HashMap<Party, usize>,
    /// Those of them who are the owner. [`Survey::conclude`] fills it in.
    unaddressed_owners: HashSet<Party>,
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
        self.labels.add(message);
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
        if let Some(sender) = message.unaddressed_sender.clone().filter(|_| message.filed_as_sent) {
            *self.unaddressed_senders.entry(sender).or_default() += 1;
        }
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

    /// Works out what only the whole input shows, once every message has been added. Returns the
    /// Gmail labels that mark drafts, though their names are not known.
    pub(crate) fn conclude(&mut self) -> BTreeSet<String> {
        let owners = self.senders();
        self.unaddressed_owners = self.find_unaddressed_owners(&owners);
        self.labels.draft_labels(&owners, folders::is_sent)
    }

    /// Picks the owner among the senders of sent mail who have no mail address. The others are
    /// people whose mail was filed there, and are told apart by name, as in [`Survey::senders`].
    fn find_unaddressed_owners(&self, owners: &[String]) -> HashSet<Party> {
        let senders = self.unaddressed_senders.iter();
        let commonest = senders.max_by_key(|(sender, count)| (**count, *sender));
        let Some((commonest, count)) = commonest else { return HashSet::new() };
        let addressed: usize = owners.iter().map(|owner| self.addresses[owner].filed_as_sent).sum();
        let mut names = owners.iter().flat_map(|owner| self.names_of(owner)).collect_vec();
        let is_commonest_the_owner = *count > addressed || names.is_empty();
        if is_commonest_the_owner {
            names.extend(commonest.name.clone());
        }
        let names = names.iter().map(|name| Name::parse(name)).collect_vec();
        let is_owner = |sender: &&Party| match &sender.name {
            Some(name) => {
                Name::parse(name).likeness_to_any(&names, Policy::standard())
                    >= Likeness::Compatible
            }
            None => *sender == commonest,
        };
        self.unaddressed_senders.keys().filter(is_owner).cloned().collect()
    }

    /// Whether the owner wrote a mail whose From has no mail address. Outside the folders of sent
    /// mail a name is not enough, and it must have the same directory entry as mail inside them.
    pub(crate) fn is_unaddressed_owner(&self, message: &Message) -> bool {
        message.unaddressed_sender.as_ref().is_some_and(|sender| {
            let is_in_directory = sender.address.contains("cn=");
            self.unaddressed_owners.contains(sender) && (is_in_directory || message.filed_as_sent)
        })
    }

    /// Whether some of the mail is the owner's though it is from no address.
    pub fn has_unaddressed_owner(&self) -> bool {
        !self.unaddressed_owners.is_empty()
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
    /// mail is someone else's that was filed there. If no folder is known as one for sent mail,
    /// Gmail's labels and headers may still tell.
    pub fn senders(&self) -> Vec<String> {
        let mut senders = frequent_keys(&self.addresses, |counts| counts.filed_as_sent);
        if senders.is_empty() {
            senders = self.gmail_writers();
        }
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

    /// The frequent senders of the Gmail mail that shows no delivery, provided that they have a
    /// label of their own. If no mail at all shows a delivery, only a sender who is on more mails
    /// than anyone else can be told to be the owner.
    fn gmail_writers(&self) -> Vec<String> {
        let mut writers = frequent_keys(&self.labels.writers(), |count| *count);
        if !self.labels.shows_deliveries() {
            let busiest = self.addresses.iter().max_set_by_key(|(_, counts)| counts.messages);
            writers.retain(|writer| matches!(busiest[..], [(only, _)] if only == writer));
        }
        if self.labels.own_labels(&writers).is_empty() { Vec::new() } else { writers }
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

    const DELIVERED: &str = "Received: from a.example by b.example; 2 Jan 2024 10:00 +0000\n";

    fn mail(from: &str, to: &str, labels: &str, more: &str) -> Message {
        let mail = format!(
            "{more}From: {from}\nTo: {to}\nDate: 2 Jan 2024 10:00 +0000\nX-Gmail-Labels: {labels}\n\nHi"
        );
        crate::mail::parse(mail.as_bytes(), "2026-01-01".parse().unwrap()).unwrap()
    }

    fn survey_of(mails: &[Message]) -> (Survey, Vec<String>) {
        let mut survey = Survey::default();
        mails.iter().for_each(|mail| survey.add(mail));
        let drafts = survey.conclude().into_iter().collect();
        (survey, drafts)
    }

    #[test]
    fn labels_in_an_unknown_language_are_told_by_the_mail_that_carries_them() {
        for trace in [DELIVERED, ""] {
            let (survey, drafts) = survey_of(&[
                mail("bo@x.org", "vi@x.org", "Mewnflwch,Agorwyd", trace),
                mail("bo@x.org", "vi@x.org", "Mewnflwch,Agorwyd", trace),
                mail("bo@x.org", "vi@x.org", "Archif", trace),
                mail("vi@x.org", "bo@x.org", "Anfonwyd,Agorwyd,Cwch", ""),
                mail("vi@x.org", "cy@x.org", "Archif,Anfonwyd", ""),
                mail("vi@x.org", "di@x.org", "Archif,Drafftiau", ""),
            ]);
            assert_eq!(survey.senders(), ["vi@x.org"]);
            assert_eq!(drafts, ["Drafftiau"]);
        }
    }

    #[test]
    fn labels_that_do_not_tell_give_no_owner_and_no_drafts() {
        let own = |labels| mail("vi@x.org", "bo@x.org", labels, "");
        let (survey, _) = survey_of(&[own("Anfonwyd"), mail("bo@x.org", "vi@x.org", "Archif", "")]);
        assert!(survey.senders().is_empty());
        let (survey, _) = survey_of(&[mail("bo@x.org", "vi@x.org", "Mewnflwch", DELIVERED)]);
        assert!(survey.senders().is_empty());
        for labels in [["Sent", "Sent", "Old"], ["Gesendet", "Entwürfe", "Alt"]] {
            assert!(survey_of(&labels.map(own)).1.is_empty(), "{labels:?}");
        }
    }

    #[test]
    fn delivered_mail_is_no_draft_in_another_language() {
        assert_eq!(mail("bo@x.org", "vi@x.org", "Skice", DELIVERED).skip, None);
        assert!(mail("vi@x.org", "bo@x.org", "Skice", "").skip.is_some());
    }

    #[test]
    fn sent_mail_without_an_address_is_the_owners_unless_it_has_another_name() {
        let from = |sender, labels| mail(sender, "cy@x.org", labels, "");
        let (mails, expected): (Vec<_>, Vec<_>) = [
            (from("Vi Tormar <vi@x.org>", "Sent"), false),
            (from("\"Tormar, Vi\" </O=X/OU=A GROUP (B)/CN=VI>", "Sent"), true),
            (from("\"Tormar, Vi\" </O=X/OU=A GROUP (B)/CN=VI>", "Archived"), true),
            (from("Vi Tormar <IMCEAEX-_O=X_CN=VI@x.org>", "Sent"), true),
            (from("Vi Tormar", "Sent"), true),
            (from("Vi Tormar", "Inbox"), false),
            (from("Vi Tormar </O=X/CN=VI2>", "Inbox"), false),
            (from("Bo Lund </O=X/CN=BO>", "Sent"), false),
        ]
        .into_iter()
        .unzip();
        let (survey, _) = survey_of(&mails);
        assert_eq!(
            mails.iter().map(|one| survey.is_unaddressed_owner(one)).collect_vec(),
            expected
        );
    }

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
