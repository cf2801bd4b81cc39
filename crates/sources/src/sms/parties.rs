//! Working out which people a text is from and to.

use itertools::Itertools;
use kith_domain::limits;

use crate::{addresses::display_name, message::Party, single_line::single_line};

/// A person's phone number has at least this many digits. A shorter one belongs to a service.
const MIN_NUMBER_DIGITS: usize = 7;
/// No phone number has more digits than this, even with the prefix for a call abroad.
const MAX_NUMBER_DIGITS: usize = 19;
/// A number may come with a few letters, as in `+12025550101/TYPE=PLMN`. An id has more.
const MAX_NUMBER_LETTERS: usize = 8;

/// The addresses that the backup gives for one text.
pub struct Addresses<'a> {
    /// Those of the conversation. An RCS group has only its id here.
    pub listed: &'a [&'a str],
    pub contact_name: Option<String>,
    /// The sender and the recipients that an MMS names. They include the owner.
    pub sender: Option<&'a str>,
    pub recipients: &'a [String],
}

impl Addresses<'_> {
    /// The sender of a text that was received, and its recipients. There is nobody if it was
    /// exchanged with a service.
    pub fn parties(&self, is_received: bool) -> (Option<Party>, Vec<Party>) {
        if self.listed.iter().any(|address| is_chat_id(address)) {
            return self.members(is_received);
        }
        // The names of a group are not in the order of its numbers, so only a lone address gets one.
        let is_lone = self.listed.len() == 1;
        let name = self.contact_name.as_deref().filter(|name| is_lone && *name != "(Unknown)");
        let mut to = self.listed.iter().filter_map(|address| person(address, name)).collect_vec();
        let sender = to.iter().position(|party| is_lone || self.is_sender(party));
        (sender.filter(|_| is_received).map(|index| to.remove(index)), to)
    }

    /// The parties of a text in an RCS group. Its contact name is the group's, and so is nobody's.
    fn members(&self, is_received: bool) -> (Option<Party>, Vec<Party>) {
        let from = self.sender.filter(|_| is_received).and_then(|address| person(address, None));
        if is_received && from.is_none() {
            return (None, Vec::new());
        }
        let all = self.recipients.iter().map(String::as_str).chain(self.listed.iter().copied());
        let people = all.unique().filter_map(|address| person(address, None));
        (from, people.filter(|party| !self.is_sender(party)).collect())
    }

    fn is_sender(&self, party: &Party) -> bool {
        is_same_number(&party.address, self.sender.unwrap_or_default())
    }
}

/// The party for an address, if that can be a person's.
fn person(address: &str, name: Option<&str>) -> Option<Party> {
    let can_be_person = address.contains('@') || digits(address).len() >= MIN_NUMBER_DIGITS;
    (can_be_person && !is_chat_id(address)).then(|| Party {
        address: single_line(address, limits::IDENTIFIER_CHARS),
        name: name.and_then(display_name),
    })
}

/// Whether an address is one that RCS made up for a group or a business. It looks like a mail
/// address at one of the network's hosts, or is too long for a number.
fn is_chat_id(address: &str) -> bool {
    let address = address.to_lowercase();
    let Some((_, host)) = address.split_once('@') else {
        let letters = address.matches(char::is_alphabetic).count();
        return digits(&address).len() > MAX_NUMBER_DIGITS || letters > MAX_NUMBER_LETTERS;
    };
    let mut subdomains = host.rsplit('.').skip(2);
    address.starts_with("sip:")
        || ["rbm.goog", "3gppnetwork.org"].iter().any(|domain| host.ends_with(domain))
        || subdomains.any(|label| label == "rcs")
}

fn digits(address: &str) -> String {
    address.chars().filter(char::is_ascii_digit).collect()
}

/// Whether an address is the sender's number, where either may lack the country code.
fn is_same_number(address: &str, sender: &str) -> bool {
    let address = digits(address);
    let sender = digits(sender);
    sender.len() >= MIN_NUMBER_DIGITS && (address.ends_with(&sender) || sender.ends_with(&address))
}
