//! Turning a [`Message`] into the [`ImportedMessage`] that the domain stores: one text, with the offsets of
//! the addresses and passages in it, and a short summary.

use itertools::Itertools;
use kith_domain::{
    Instant,
    command::{Addressee, ImportedItem, ImportedMessage, ItemKind},
    limits,
    record::{Author, Channel, Passage, PassageKind, Role},
};

use crate::{
    message::{Message, Party},
    passages::passages,
    single_line::single_line,
};

/// A summary is made from at most this many passages of the author's own words.
const SUMMARY_PASSAGES: usize = 4;

/// The header lines with which the stored text of a message begins.
struct HeaderLines {
    text: String,
    /// Each sender and recipient, with the span of their address in `text`.
    parties: Vec<Addressee>,
}

impl Message {
    /// Turns the message into the item that the domain stores. `is_list` says whether an address is a
    /// mailing list's.
    pub fn into_item(self, is_list: impl Fn(&str) -> bool) -> ImportedItem {
        ImportedItem { kind: self.kind.clone(), message: self.into_arrival(is_list) }
    }

    /// Writes the message out as the text that is stored: `From`, `To`, `Cc`, `Bcc` and `Subject`
    /// lines, a blank line, and the body. `is_list` says whether an address is a mailing list's.
    pub fn into_arrival(mut self, is_list: impl Fn(&str) -> bool) -> ImportedMessage {
        // What stands in for the owner's address would otherwise be taken for a correspondent's.
        if self.author == Some(Author::Owner) && self.unaddressed_sender.is_some() {
            self.from = None;
        }
        let HeaderLines { mut text, parties } = self.header_lines(is_list);
        if !text.is_empty() && !self.body.is_empty() {
            text.push('\n');
        }
        // A chat turn has no quoted replies or signature, so it is not divided.
        let mut passages = match self.conversation {
            None => passages(&self.subject, &self.body),
            Some(_) => Vec::new(),
        };
        let summary = self.summary(&passages);
        for passage in &mut passages {
            passage.start += text.len();
            passage.end += text.len();
        }
        ImportedMessage {
            digest: self.digest,
            at: self.at.unwrap_or(Instant::UNKNOWN),
            timezone: self.timezone,
            channel: self.channel,
            author: self.author,
            speaker: self.speaker.or((self.kind == ItemKind::Meeting).then(|| "calendar".into())),
            text: text + &self.body,
            truncated: self.truncated,
            passages,
            parties,
            summary,
            conversation: self.conversation,
            folders: self.folders,
            message_id: self.message_id,
            thread: self.thread,
            findings: Default::default(),
        }
    }

    /// Writes lines such as `To: Ana Ruiz <ana@example.org>, <bo@example.org>`. Parties beyond
    /// [`limits::PARTICIPANTS`] are left out.
    fn header_lines(&self, is_list: impl Fn(&str) -> bool) -> HeaderLines {
        let mut text = String::new();
        let mut parties = Vec::new();
        let is_meeting = self.kind == ItemKind::Meeting;
        let headers = [
            (if is_meeting { "Organizer" } else { "From" }, self.from.as_slice(), Role::Sender),
            (if is_meeting { "Attendees" } else { "To" }, &self.to, Role::Recipient),
            ("Cc", &self.cc, Role::Recipient),
            ("Bcc", &self.bcc, Role::Recipient),
        ];
        let is_small_meeting = is_meeting && self.to.len() <= limits::MEETING_JOINERS;
        for (header, listed, role) in headers {
            let listed = &listed[..listed.len().min(limits::PARTICIPANTS - parties.len())];
            for (index, Party { address, name }) in listed.iter().enumerate() {
                text.extend(if index == 0 { [header, ": "] } else { [", ", ""] });
                text.extend(name.iter().flat_map(|name| [name.as_str(), " "]));
                text.push('<');
                let may_join = (matches!(header, "To" | "Cc") || is_small_meeting)
                    && !is_list(address)
                    && !self.is_list_command();
                let span = text.len()..text.len() + address.len();
                parties.push(Addressee { role, span, name: name.clone(), may_join });
                text.extend([
                    address.as_str(),
                    if index + 1 == listed.len() { ">\n" } else { ">" },
                ]);
            }
        }
        if !self.subject.is_empty() {
            text.extend(["Subject: ", &self.subject, "\n"]);
        }
        HeaderLines { text, parties }
    }

    /// Whether it is a mail such as a mail program sends to end a subscription. Its recipient is a
    /// program, whatever the address looks like.
    fn is_list_command(&self) -> bool {
        let is_command = |text: &str| text.trim().eq_ignore_ascii_case("unsubscribe");
        self.channel == Some(Channel::Email)
            && (is_command(&self.subject) || is_command(&self.body))
    }

    /// The subject and the start of the author's own words, as in "Boat — It is sold." A summary
    /// that is too long is cut at a space and ends in "…". `passages` has offsets into the body.
    fn summary(&self, passages: &[Passage]) -> String {
        let own = passages.iter().filter(|passage| passage.kind == PassageKind::Own);
        let own = own
            .map(|passage| {
                single_line(&self.body[passage.start..passage.end], limits::SUMMARY_CHARS)
            })
            .take(SUMMARY_PASSAGES)
            .join(" ");
        let whole =
            [self.subject.as_str(), &own].into_iter().filter(|part| !part.is_empty()).join(" — ");
        if whole.chars().count() < limits::SUMMARY_CHARS {
            return whole;
        }
        let cut = single_line(&whole, limits::SUMMARY_CHARS - 1);
        format!("{}…", cut.rsplit_once(' ').map_or(cut.as_str(), |(words, _)| words))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_and_passages_point_into_the_stored_text() {
        let party = |address: &str| Party { address: address.into(), name: None };
        let message = Message {
            from: Some(Party { name: Some("Bo".into()), ..party("bo@x.org") }),
            to: vec![party("vi@x.org"), party("boats@x.org")],
            subject: "Boat".into(),
            body: "It is sold.\n> Is it?".into(),
            ..Message::default()
        };
        let ImportedMessage { text, parties, passages, summary, .. } =
            message.into_arrival(|address| address == "boats@x.org");
        assert!(text.starts_with("From: Bo <bo@x.org>\nTo: <vi@x.org>, <boats@x.org>\nSubject:"));
        assert_eq!(
            parties.iter().map(|party| (&text[party.span.clone()], party.may_join)).collect_vec(),
            [("bo@x.org", false), ("vi@x.org", true), ("boats@x.org", false)]
        );
        assert_eq!(
            passages.iter().map(|passage| &text[passage.start..passage.end]).collect_vec(),
            ["It is sold.", "> Is it?"]
        );
        assert_eq!(summary, "Boat — It is sold.");
    }
}
