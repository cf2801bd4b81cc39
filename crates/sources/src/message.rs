//! A message in plain form, whatever it was read from.

use itertools::Itertools;
use kith_domain::{
    Instant,
    command::{Addressee, Arrival},
    limits,
    record::{Author, Channel, Passage, PassageKind, Role},
};
use serde::{Deserialize, Serialize};

/// Why a message forms nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skip {
    Draft,
    Spam,
    Bulk,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Party {
    /// A mail address or a phone number.
    pub address: String,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    /// A hash of what all copies of it share. Message-IDs and display names are not part of it.
    pub digest: String,
    pub channel: Option<Channel>,
    pub at: Option<Instant>,
    /// The writer's offset from UTC, as `+HH:MM`.
    pub timezone: Option<String>,
    /// Set where the format says who wrote it. Mail does not.
    pub author: Option<Author>,
    pub skip: Option<Skip>,
    pub filed_as_sent: bool,
    pub from: Option<Party>,
    pub to: Vec<Party>,
    pub cc: Vec<Party>,
    pub bcc: Vec<Party>,
    /// The posting address of the list that it came through.
    pub list: Option<String>,
    pub subject: String,
    pub body: String,
    pub truncated: bool,
    pub folders: Vec<String>,
    pub message_id: Option<String>,
    pub thread: Option<String>,
    pub conversation: Option<String>,
    /// Who spoke, in a conversation with others.
    pub speaker: Option<String>,
}

/// One line of at most so many characters, with no control characters.
pub(crate) fn line(text: &str, most: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    let words = words.filter(|word| !word.is_empty());
    let spaced = Itertools::intersperse(words, " ").flat_map(str::chars);
    spaced.take(most).collect::<String>().trim_end().to_owned()
}

/// Hashes parts without their spacing and quote marks, which mail programs change in transit.
#[derive(Default)]
pub(crate) struct Digest(blake3::Hasher);

impl Digest {
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Digest {
        let mut kept = part.as_ref().to_vec();
        kept.retain(|byte| *byte > b' ' && *byte != b'>');
        self.0.update(&kept).update(b"\0");
        self
    }

    pub fn finish(&self) -> String {
        self.0.finalize().to_string()
    }
}

impl Message {
    pub(crate) fn set_body(&mut self, text: &str) {
        let text = text.trim_start_matches(['\u{feff}', '\r', '\n']).trim_end();
        let kept = &text[..text.floor_char_boundary(limits::BODY_KEPT_BYTES)];
        self.truncated = kept.len() < text.len();
        self.body = kept.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
    }

    pub fn parties(&self) -> impl Iterator<Item = &Party> {
        self.from.iter().chain(&self.to).chain(&self.cc).chain(&self.bcc)
    }

    /// Writes the message out as the text that is stored, with the place of each address in it.
    pub fn into_arrival(self, is_list: impl Fn(&str) -> bool) -> Arrival {
        let mut text = String::new();
        let mut parties = Vec::new();
        let headers = [
            ("From", self.from.as_slice(), Role::Sender),
            ("To", &self.to, Role::Recipient),
            ("Cc", &self.cc, Role::Recipient),
            ("Bcc", &self.bcc, Role::Recipient),
        ];
        for (header, listed, role) in headers {
            let listed = &listed[..listed.len().min(limits::PARTICIPANTS - parties.len())];
            for (place, Party { address, name }) in listed.iter().enumerate() {
                text.extend(if place == 0 { [header, ": "] } else { [", ", ""] });
                text.extend(name.iter().flat_map(|name| [name.as_str(), " "]));
                text.push('<');
                let may_join = matches!(header, "To" | "Cc") && !is_list(address);
                let span = text.len()..text.len() + address.len();
                parties.push(Addressee { role, span, name: name.clone(), may_join });
                text.extend([
                    address.as_str(),
                    if place + 1 == listed.len() { ">\n" } else { ">" },
                ]);
            }
        }
        if !self.subject.is_empty() {
            text.extend(["Subject: ", &self.subject, "\n"]);
        }
        if !text.is_empty() && !self.body.is_empty() {
            text.push('\n');
        }
        let mut passages = match self.conversation {
            None => crate::passages(&self.subject, &self.body),
            Some(_) => Vec::new(),
        };
        let summary = self.summary(&passages);
        for passage in &mut passages {
            (passage.start, passage.end) = (passage.start + text.len(), passage.end + text.len());
        }
        Arrival {
            digest: self.digest,
            at: self.at.unwrap_or(Instant::UNKNOWN),
            timezone: self.timezone,
            channel: self.channel,
            author: self.author,
            speaker: self.speaker,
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

    /// The subject, and the start of the author's own words.
    fn summary(&self, passages: &[Passage]) -> String {
        let own = passages.iter().filter(|passage| passage.kind == PassageKind::Own);
        let own = own
            .map(|passage| line(&self.body[passage.start..passage.end], limits::SUMMARY_CHARS))
            .take(4)
            .join(" ");
        let whole =
            [self.subject.as_str(), &own].into_iter().filter(|part| !part.is_empty()).join(" — ");
        if whole.chars().count() < limits::SUMMARY_CHARS {
            return whole;
        }
        let cut = line(&whole, limits::SUMMARY_CHARS - 1);
        format!("{}…", cut.rsplit_once(' ').map_or(cut.as_str(), |(words, _)| words))
    }
}
