//! Working out what Gmail's labels mean from the mail that carries them, for a language whose names
//! for them Kith does not know.
//!
//! Mail that no server delivered was written in the account, so it shows who the owner is. The
//! commonest label that only their mail carries is the one for sent mail. Another such label, which
//! never goes with that one, is the one for drafts.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use crate::message::{GmailRoute, Message, Skip};

/// A label is the owner's own if at most one in this many of its mails is from anyone else.
const STRAY_DIVISOR: usize = 10;

/// What some mails of a Gmail account have in common.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    sender: String,
    route: GmailRoute,
    labels: Vec<String>,
}

/// Counts the mails of each sender by their labels.
#[derive(Default)]
pub struct LabelCounts {
    counts: HashMap<Kind, usize>,
    /// Whether a label was known by its name to be that of drafts, so that none need be looked for.
    has_named_drafts: bool,
}

impl LabelCounts {
    /// Counts one message, if it has Gmail labels.
    pub fn add(&mut self, message: &Message) {
        let Some((route, from)) = message.gmail_route.zip(message.from.as_ref()) else { return };
        self.has_named_drafts |= message.skip == Some(Skip::Draft);
        if message.skip.is_none() {
            let sender = from.address.to_lowercase();
            let kind = Kind { sender, route, labels: message.folders.clone() };
            *self.counts.entry(kind).or_default() += 1;
        }
    }

    fn count(&self, is_counted: impl Fn(&Kind) -> bool) -> usize {
        self.counts.iter().filter(|(kind, _)| is_counted(kind)).map(|(_, count)| count).sum()
    }

    /// Whether any mail shows its delivery. If none does, the lack of it says nothing.
    pub fn shows_deliveries(&self) -> bool {
        self.count(|kind| kind.route == GmailRoute::Delivered) > 0
    }

    /// How many mails each sender wrote that show no delivery.
    pub fn writers(&self) -> HashMap<String, usize> {
        let written = self.counts.iter().filter(|(kind, _)| kind.route == GmailRoute::Written);
        written.map(|(kind, count)| (kind.sender.clone(), *count)).into_grouping_map().sum()
    }

    /// The labels that hardly any mail carries but that of the `owners`, with how many of their
    /// undelivered mails carry each. The commonest is first.
    pub fn own_labels(&self, owners: &[String]) -> Vec<(&str, usize)> {
        let mut written: HashMap<&str, usize> = HashMap::new();
        let mut of_others: HashMap<&str, usize> = HashMap::new();
        for (kind, count) in &self.counts {
            let counts = match kind.route {
                _ if !owners.contains(&kind.sender) => &mut of_others,
                GmailRoute::Written => &mut written,
                GmailRoute::Delivered => continue,
            };
            kind.labels.iter().for_each(|label| *counts.entry(label).or_default() += count);
        }
        written.retain(|label, count| of_others.get(label).unwrap_or(&0) * STRAY_DIVISOR <= *count);
        written
            .into_iter()
            .sorted_by_key(|(label, count)| (std::cmp::Reverse(*count), *label))
            .collect()
    }

    /// The labels of the drafts of the `owners`, unless their names have told already. `is_sent`
    /// says whether a name is known as that of the label for sent mail.
    pub fn draft_labels(&self, owners: &[String], is_sent: fn(&str) -> bool) -> BTreeSet<String> {
        let own = self.own_labels(owners);
        let named = own.iter().find(|(label, _)| is_sent(label));
        let commonest =
            own.first().filter(|(_, most)| own.get(1).is_none_or(|next| next.1 < *most));
        let Some((sent, _)) = named.or(commonest) else { return BTreeSet::new() };
        // In English the label for drafts is always known by its name.
        if self.has_named_drafts || sent.eq_ignore_ascii_case("sent") {
            return BTreeSet::new();
        }
        let mut labels: BTreeSet<String> = own.iter().map(|(label, _)| label.to_string()).collect();
        for kind in self.counts.keys() {
            let is_no_draft = kind.route == GmailRoute::Delivered
                || !owners.contains(&kind.sender)
                || kind.labels.iter().any(|label| label == sent || is_sent(label));
            if is_no_draft {
                kind.labels.iter().for_each(|label| _ = labels.remove(label));
            }
        }
        labels
    }
}
