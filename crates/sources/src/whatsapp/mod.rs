//! Reading WhatsApp's text exports, from iOS and Android.
//!
//! An export is read twice. The first pass settles what only the whole of it can show: the order of
//! day and month (`dates`), and who takes part (`speakers`). The second pass makes the messages.

mod content;
mod dates;
mod entries;
mod identity;
mod speakers;
mod stamp;
#[cfg(test)]
mod tests;

use std::io::Read;

use content::{Content, Turn};
use dates::{DateEvidence, Order};
use entries::Entry;
use identity::TurnDigests;
use kith_domain::{
    command::ItemKind,
    dates::Zone,
    record::{Author, Channel},
};
use speakers::{Members, SpeakerEvidence};
use stamp::Stamp;

use crate::{
    error::Damage,
    message::{Message, MessageSink, Skip},
    options::ReadOptions,
};

const OWNER_IS_SILENT: &str = "No speaker in a WhatsApp group has your name, so nobody joins from \
    it. If you did write there, undo the import and give your name as the chat writes it.";
const PASTED_TURN: &str = "A WhatsApp message holds lines that look like turns of another chat. \
    They were kept as part of that message.";

/// Whether a file that starts with these bytes is in this format.
pub fn is_export(start: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(start);
    text.trim_start().lines().next().and_then(Stamp::split).is_some()
}

/// Gives `sink` the turns of an export, and returns the names of the files that were sent in them.
/// `path` is the name of the export's file, with the archive that holds it.
pub fn read(
    stream: impl Read,
    path: &str,
    options: &ReadOptions,
    sink: MessageSink,
) -> Result<Vec<String>, Damage> {
    let text = entries::copy_as_text(stream)?;
    let mut dates = DateEvidence::default();
    let mut speakers = SpeakerEvidence::default();
    let mut has_garbled_name = false;
    entries::for_each(&text, |entry| {
        let content = Content::of(&entry);
        dates.add(&entry.stamp, matches!(content, Content::Turn(_)), options.now);
        speakers.add(&content);
        if let Content::Turn(turn) = content {
            has_garbled_name |= !entry.is_utf8 && turn.speaker.contains('\u{fffd}');
        }
    })?;
    if has_garbled_name {
        return Err(Damage::NotUtf8);
    }
    let members = speakers.members(path, options)?;
    let mut chat = Chat {
        options,
        members: &members,
        order: dates.order(options.date_order)?,
        zone: Zone::parse(options.timezone.as_deref()).unwrap_or(Zone::UTC),
        digests: TurnDigests::new(&members),
        conversation: None,
    };
    let mut files = Vec::new();
    entries::for_each(&text, |entry| match Content::of(&entry) {
        Content::Notice { .. } => {
            sink(entry.offset, Ok(Message { skip: Some(Skip::Bulk), ..Message::default() }))
        }
        Content::Turn(turn) => {
            files.extend(turn.attachment.filter(|file| !file.is_empty()).map(str::to_owned));
            sink(entry.offset, chat.message(&entry, &turn));
        }
    })?;
    Ok(files)
}

/// Makes the messages of one export, in order.
struct Chat<'a> {
    options: &'a ReadOptions,
    members: &'a Members,
    order: Order,
    zone: Zone,
    digests: TurnDigests<'a>,
    /// It is made from the digest of the first turn, because it must name nobody.
    conversation: Option<String>,
}

impl Chat<'_> {
    fn message(&mut self, entry: &Entry, turn: &Turn) -> Result<Message, Damage> {
        if !entry.is_utf8 {
            return Err(Damage::NotUtf8);
        }
        let clock = self.order.clock_time(&entry.stamp);
        let clock =
            clock.ok_or(Damage::Malformed("its date is not one of the Gregorian calendar"))?;
        let digest = self.digests.next(clock, turn);
        let is_first = self.conversation.is_none();
        self.conversation.get_or_insert_with(|| format!("whatsapp:{}", &digest[..16]));
        let is_owners = self.members.owner.as_ref() == Some(&turn.speaker);
        let lacks_owner = is_first && self.members.is_group && self.members.owner.is_none();
        let warnings = [(lacks_owner, OWNER_IS_SILENT), (entry.has_pasted_turn, PASTED_TURN)];
        let warnings = warnings.into_iter().filter(|(applies, _)| *applies);
        let mut message = Message {
            kind: ItemKind::ChatTurn(self.members.turn_of(&turn.speaker)),
            digest,
            channel: Some(Channel::Chat),
            at: dates::sent_at(clock, self.zone, self.options.now),
            timezone: self.options.timezone.clone(),
            author: Some(if is_owners { Author::Owner } else { Author::Other }),
            speaker: (!is_owners).then(|| speakers::shown_name(&turn.speaker).to_owned()),
            conversation: self.conversation.clone(),
            warnings: warnings.map(|(_, warning)| warning.to_owned()).collect(),
            ..Message::default()
        };
        message.set_body(turn.words);
        Ok(message)
    }
}
