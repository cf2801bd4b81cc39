//! A log as JSON Lines, which can be verified and replayed with no database.
//! The first line is a signed checkpoint, and each later line an event.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use ed25519_dalek::VerifyingKey;
use kith_domain::{Id, Instant, Position};
use kith_log::{Content, Envelope, Event, Hash};
use serde::{Deserialize, Serialize};

use crate::{
    Checkpoint, Fold,
    verify::{Chain, Fault, Verdict},
};

const FORMAT: &str = "kith log 1";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    format: String,
    checkpoint: Checkpoint,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    space: Id,
    epoch: i64,
    position: Position,
    recorded_at: Instant,
    kind: i16,
    version: i16,
    record: Id,
    revision: u32,
    command: Id,
    step: u32,
    ends_command: bool,
    actor: Id,
    #[serde(with = "hex")]
    digest: Hash,
    #[serde(with = "hex")]
    hash: Hash,
    #[serde(with = "hex")]
    salt: Vec<u8>,
    /// The exact bytes, as a string. Null if erased.
    content: Option<String>,
}

fn write_line(out: &mut impl io::Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

pub fn write_header(out: &mut impl io::Write, checkpoint: Checkpoint) -> io::Result<()> {
    write_line(out, &Header { format: FORMAT.into(), checkpoint })
}

pub fn write_event(
    out: &mut impl io::Write,
    Event { envelope, digest, hash, content }: Event,
) -> io::Result<()> {
    let Envelope {
        space,
        epoch,
        position,
        recorded_at,
        kind,
        version,
        record,
        revision,
        command,
        step,
        ends_command,
        actor,
    } = envelope;
    let (salt, content) = content
        .map(|content| (content.salt, String::from_utf8_lossy(&content.bytes).into_owned()))
        .unzip();
    let salt = salt.unwrap_or_default();
    write_line(
        out,
        &Line {
            space,
            epoch,
            position,
            recorded_at,
            kind,
            version,
            record,
            revision,
            command,
            step,
            ends_command,
            actor,
            digest,
            hash,
            salt,
            content,
        },
    )
}

impl From<Line> for Event {
    fn from(line: Line) -> Event {
        let Line {
            space,
            epoch,
            position,
            recorded_at,
            kind,
            version,
            record,
            revision,
            command,
            step,
            ends_command,
            actor,
            ..
        } = line;
        let envelope = Envelope {
            space,
            epoch,
            position,
            recorded_at,
            kind,
            version,
            record,
            revision,
            command,
            step,
            ends_command,
            actor,
        };
        let content =
            line.content.map(|text| Content { salt: line.salt, bytes: text.into_bytes() });
        Event { envelope, digest: line.digest, hash: line.hash, content }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("this is not a bundle from `kith log export`, or its first line is damaged")]
    NotABundle,
    #[error("the bundle is not signed with this key")]
    Unsigned,
    #[error("the bundle fails verification")]
    Damaged(#[from] Fault),
}

pub struct Bundle<'a> {
    pub path: &'a Path,
    pub key: VerifyingKey,
}

impl Bundle<'_> {
    /// Passes each event to `visit` as it is checked, and returns the bundle's own checkpoint.
    /// What was visited counts only if the whole bundle turns out to be sound.
    pub fn read(
        &self,
        expected: Option<&Checkpoint>,
        mut visit: impl FnMut(&Event) -> Result<(), Fault>,
    ) -> Result<(Checkpoint, Verdict), BundleError> {
        let lines = BufReader::new(File::open(self.path)?).split(b'\n');
        let mut lines =
            lines.filter(|line| !line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()));
        let first = lines.next().ok_or(BundleError::NotABundle)??;
        let header =
            serde_json::from_slice::<Header>(first.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&first))
                .ok();
        let head = header
            .filter(|header| header.format == FORMAT)
            .ok_or(BundleError::NotABundle)?
            .checkpoint;
        if !head.is_signed_by(&self.key) {
            return Err(BundleError::Unsigned);
        }
        let mut chain = Chain::new(self.key, expected.cloned());
        for line in lines {
            let line = serde_json::from_slice::<Line>(&line?);
            let event = line
                .map_err(|_| Fault::at(chain.position().next(), "the line is not a whole event"))?
                .into();
            chain.push(&event)?;
            visit(&event)?;
        }
        chain.finish((head.position, head.hash))?;
        Ok((head, chain.verdict(None)))
    }

    /// Folds the bundle to the last whole command whose closing envelope `is_known` accepts.
    /// Returns the fold, that command's time, and the bundle's checkpoint.
    pub fn fold(
        &self,
        is_known: impl Fn(&Envelope) -> bool,
    ) -> Result<(Fold, Instant, Checkpoint), BundleError> {
        let mut cutoff = (Position(0), Instant(0));
        self.read(None, |Event { envelope, .. }| {
            if envelope.ends_command && is_known(envelope) {
                cutoff = (envelope.position, envelope.recorded_at);
            }
            Ok(())
        })?;
        let mut fold = Fold::new(cutoff.0);
        let (head, _) = self.read(None, |event| fold.apply(event).map_err(Fault::from))?;
        Ok((fold, cutoff.1, head))
    }
}
