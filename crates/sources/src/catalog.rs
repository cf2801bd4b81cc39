//! The list of every message in the inputs of an import, oldest first.
//!
//! Only a small [`Entry`] for each message stays in memory. The messages wait in a temporary file
//! that has no name, so nothing of them outlives the process. For IMAP only the headers wait there,
//! and the bodies are fetched when they are wanted.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    os::unix::fs::FileExt,
    path::PathBuf,
};

use kith_domain::{
    Instant,
    command::ItemKind,
    limits,
    record::{Author, Failure},
};

use crate::{
    error::{Damage, Error},
    files::Walker,
    imap::{Connection, Mailbox, Marks, MessageLocation},
    message::{Message, Skip},
    options::ReadOptions,
    single_line::single_line,
    survey::Survey,
};

/// Something to import from.
pub enum Input {
    /// A file or a folder, and the name by which reports call it.
    Path(PathBuf, String),
    Imap(Mailbox),
}

/// What is kept in memory of one message. [`Catalog::messages`] gives the message itself.
#[derive(Clone, Copy)]
pub struct Entry {
    /// When the message was sent, if that is known.
    pub at: Option<Instant>,
    /// Set if the message should not be imported. Such a message cannot be fetched.
    pub skip: Option<Skip>,
    /// Whether it is a card from an address book. A range of dates does not apply to those.
    pub is_contact: bool,
    /// A short hash that identifies the message, by which a resumed import checks that its input is
    /// unchanged. For a file it is taken from the digest, so all copies of a message share it. For
    /// IMAP it is taken from the folder and the UID.
    pub mark: u64,
    /// Where the message's JSON starts in the temporary file.
    spool_offset: u64,
    spool_length: u32,
    remote: Option<OnServer>,
}

/// Where the body of a message can be fetched.
#[derive(Clone, Copy)]
struct OnServer {
    /// The index of the server among the catalog's connections.
    server: usize,
    location: MessageLocation,
}

/// The messages of some inputs, and what could not be read.
pub struct Catalog {
    /// One entry for each message, oldest first. Contact cards come before them, and messages without
    /// a time come last.
    pub entries: Vec<Entry>,
    pub survey: Survey,
    /// How many messages and files could not be read by [`Catalog::read`].
    pub failed: usize,
    /// The first [`limits::PAGE_MAX`] failures, each with its file, offset and reason.
    pub failures: Vec<Failure>,
    /// What the first file that lacked an option asked for.
    needed_option: Option<&'static str>,
    now: Instant,
    /// The temporary file, which holds each message that is not skipped as JSON.
    spool: BufWriter<File>,
    spooled_bytes: u64,
    /// An error in writing that file. It is kept until the walk ends, because a sink cannot fail.
    spool_error: Option<io::Error>,
    connections: Vec<Connection>,
}

impl Catalog {
    /// Does what [`Catalog::read_with`] does, knowing nothing of the owner.
    pub async fn read(inputs: Vec<Input>, now: Instant) -> Result<Catalog, Error> {
        Catalog::read_with(inputs, &ReadOptions { now, ..ReadOptions::default() }).await
    }

    /// Reads all the inputs once. Damaged messages and files are only counted, unless nothing else
    /// was found. In a mailbox that is being followed they are always only counted.
    pub async fn read_with(inputs: Vec<Input>, options: &ReadOptions) -> Result<Catalog, Error> {
        let now = options.now;
        let mut catalog = Catalog {
            entries: Vec::new(),
            survey: Survey::default(),
            failed: 0,
            failures: Vec::new(),
            needed_option: None,
            now,
            spool: BufWriter::new(tempfile::tempfile()?),
            spooled_bytes: 0,
            spool_error: None,
            connections: Vec::new(),
        };
        let is_following = inputs
            .iter()
            .any(|input| matches!(input, Input::Imap(mailbox) if mailbox.marks.is_some()));
        for (index, input) in inputs.into_iter().enumerate() {
            match input {
                Input::Path(path, name) => {
                    path.metadata().map_err(|cause| Error::Missing(index + 1, cause.kind()))?;
                    let options = options.clone();
                    let walking = tokio::task::spawn_blocking(move || {
                        let sink = &mut |file: &str, offset, message| {
                            catalog.add(file, offset, message, None)
                        };
                        Walker { options: &options, sink }.read_path(&path, &name, 0);
                        catalog
                    });
                    catalog = walking.await.map_err(io::Error::other)?;
                }
                Input::Imap(mailbox) => catalog.add_mailbox(&mailbox).await?,
            }
        }
        catalog.spool_error.take().map_or_else(|| catalog.spool.flush(), Err)?;
        if let Some(advice) = catalog.needed_option.take().filter(|_| catalog.entries.is_empty()) {
            return Err(Error::NeedsOption(advice));
        }
        if let Some(failure) =
            catalog.failures.first().filter(|_| catalog.entries.is_empty() && !is_following)
        {
            return Err(Error::NothingReadable(failure.reason.clone()));
        }
        catalog.conclude_survey()?;
        // Cards go first, so that the messages and meetings find the people whom they give.
        catalog.entries.sort_by_key(|entry| (!entry.is_contact, entry.at.unwrap_or(Instant::MAX)));
        Ok(catalog)
    }

    /// Adds the headers of a mailbox's mail, and keeps its connection for fetching the bodies.
    async fn add_mailbox(&mut self, mailbox: &Mailbox) -> Result<(), Error> {
        let mut connection = Connection::open(mailbox).await?;
        let server = self.connections.len();
        let now = self.now;
        let add = |folder: &str, location: MessageLocation, message| {
            self.add(folder, location.uid.into(), message, Some(OnServer { server, location }))
        };
        connection.fetch_headers(now, add).await?;
        self.connections.push(connection);
        Ok(())
    }

    /// Ends the survey, and skips the drafts that only the input as a whole shows to be drafts.
    fn conclude_survey(&mut self) -> Result<(), Error> {
        let draft_labels = self.survey.conclude();
        for index in 0..self.entries.len() {
            if draft_labels.is_empty() || self.entries[index].skip.is_some() {
                continue;
            }
            let message = self.headers(&self.entries[index])?;
            if message.gmail_route.is_some()
                && message.folders.iter().any(|label| draft_labels.contains(label))
            {
                self.entries[index].skip = Some(Skip::Draft);
                let warning = "A mail of yours was left out as a draft, because it has a label that none of your sent mail has.";
                *self.survey.warnings.entry(warning.into()).or_default() += 1;
            }
        }
        Ok(())
    }

    /// Adds a failure to the list, unless the list is full.
    fn record_failure(&mut self, file: &str, offset: u64, damage: &Damage) {
        if self.failures.len() < limits::PAGE_MAX {
            let file = single_line(file, limits::IDENTIFIER_CHARS);
            self.failures.push(Failure { file, offset, reason: damage.to_string() });
        }
    }

    /// Adds a message or counts its damage. For IMAP, `file` is the folder and `offset` is the UID.
    fn add(
        &mut self,
        file: &str,
        offset: u64,
        message: Result<Message, Damage>,
        remote: Option<OnServer>,
    ) {
        let message = match message {
            Ok(message) => message,
            Err(damage) => {
                self.failed += 1;
                if let Damage::NeedsOption(advice) = damage {
                    self.needed_option.get_or_insert(advice);
                }
                return self.record_failure(file, offset, &damage);
            }
        };
        self.survey.add(&message);
        let identity = remote.map_or_else(
            || message.digest.clone(),
            |OnServer { location, .. }| format!("{file} {} {}", location.validity, location.uid),
        );
        let mark =
            u64::from_le_bytes(blake3::hash(identity.as_bytes()).as_bytes().as_chunks().0[0]);
        let bytes = if message.skip.is_none() {
            serde_json::to_vec(&message).unwrap_or_default()
        } else {
            Vec::new()
        };
        if let Err(error) = self.spool.write_all(&bytes) {
            self.spool_error = Some(error);
        }
        let spool_offset = self.spooled_bytes;
        let spool_length = bytes.len() as u32;
        self.spooled_bytes += u64::from(spool_length);
        self.entries.push(Entry {
            at: message.at,
            skip: message.skip,
            is_contact: matches!(message.kind, ItemKind::Contact(_)),
            mark,
            spool_offset,
            spool_length,
            remote,
        });
    }

    /// Whether copies of one message have the same [`Entry::mark`], so that distinct messages can
    /// be counted. That is so unless one of the inputs is an IMAP mailbox.
    pub fn knows_copies(&self) -> bool {
        self.connections.is_empty()
    }

    /// For each mailbox among the inputs, the marks from which a later reading goes on.
    pub fn marks(&self) -> impl Iterator<Item = Marks> {
        self.connections.iter().map(Connection::marks)
    }

    /// Takes over from an earlier catalog of the same inputs which messages did not arrive. An import
    /// that is resumed does not ask for those again, so the marks must.
    pub fn inherit_unfetched(&mut self, earlier: &Catalog) {
        for (connection, earlier) in self.connections.iter_mut().zip(&earlier.connections) {
            connection.inherit_unfetched(earlier);
        }
    }

    /// How many of the messages that [`Catalog::messages`] asked a server for did not arrive.
    pub fn unfetched(&self) -> usize {
        self.connections.iter().map(Connection::unfetched_bodies).sum()
    }

    /// The message of an entry that is not skipped, without using the network. A message from a
    /// file is whole, and one from IMAP has only its headers.
    pub fn headers(&self, entry: &Entry) -> Result<Message, Error> {
        let mut bytes = vec![0; entry.spool_length as usize];
        self.spool.get_ref().read_exact_at(&mut bytes, entry.spool_offset)?;
        let mut message: Message = serde_json::from_slice(&bytes).map_err(io::Error::other)?;
        if self.survey.is_unaddressed_owner(&message) {
            message.author = Some(Author::Owner);
        }
        Ok(message)
    }

    /// The whole messages of some entries that are not skipped, in the same order. One that can no
    /// longer be fetched is `None`, and is added to [`Self::failures`].
    pub async fn messages(&mut self, entries: &[Entry]) -> Result<Vec<Option<Message>>, Error> {
        let mut messages = entries
            .iter()
            .map(|entry| self.headers(entry).map(Some))
            .collect::<Result<Vec<_>, _>>()?;
        for server in 0..self.connections.len() {
            let wanted = entries.iter().enumerate().filter_map(|(index, entry)| {
                Some((index, entry.remote.filter(|remote| remote.server == server)?.location))
            });
            let (indices, locations): (Vec<usize>, Vec<MessageLocation>) = wanted.unzip();
            let fetched = self.connections[server].fetch_messages(&locations, self.now).await?;
            for ((index, location), message) in indices.into_iter().zip(locations).zip(fetched) {
                let Message { folders, author, .. } = messages[index].take().unwrap_or_default();
                match message {
                    Ok(message) => messages[index] = Some(Message { folders, author, ..message }),
                    Err(damage) => {
                        self.record_failure(&folders.concat(), location.uid.into(), &damage)
                    }
                }
            }
        }
        Ok(messages)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn catalog(content: impl AsRef<[u8]>) -> Result<Catalog, Error> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(content.as_ref()).unwrap();
        Catalog::read(
            vec![Input::Path(file.path().into(), "input".into())],
            "2026-01-01".parse().unwrap(),
        )
        .await
    }

    async fn read(content: impl AsRef<[u8]>) -> Vec<Message> {
        let mut catalog = catalog(content).await.unwrap();
        let wanted: Vec<_> =
            catalog.entries.iter().copied().filter(|entry| entry.skip.is_none()).collect();
        catalog.messages(&wanted).await.unwrap().into_iter().flatten().collect()
    }

    fn note(body: &str) -> String {
        format!(
            "From: vi@example.org\nTo: bo@example.org\nDate: 1 Jan 2024 10:00 +0100\n\n{body}\n"
        )
    }

    fn mbox(mails: &[String]) -> String {
        mails
            .iter()
            .map(|mail| format!("From someone Mon Jan  1 00:00:00 2024\n{mail}\n"))
            .collect()
    }

    fn zipped(name: &str, content: &[u8]) -> Vec<u8> {
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
        archive.finish().unwrap().into_inner()
    }

    #[tokio::test]
    async fn every_dialect_of_mbox_gives_the_same_messages() {
        let body =
            "Hello\n\nFrom here on we walk.\nYear: 1963\n\nFrom bo@example.org I heard nothing";
        let plain = mbox(&[note(body), note("Second")]);
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(plain.as_bytes()).unwrap();
        for file in [
            plain.clone().into_bytes(),
            mbox(&[note(&body.replace("\nFrom", "\n>From")), note("Second")]).into(),
            format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
            plain.replace("From someone Mon Jan  1 00:00:00 2024", "From -").into(),
            mbox(&[format!("Content-Length: 9\n{}", note(body)), note("Second")]).into(),
            zipped("Takeout/Mail/All mail Including Spam and Trash.mbox", plain.as_bytes()),
            gzip.finish().unwrap(),
        ] {
            assert_eq!(
                read(file).await.iter().map(|message| &message.body[..]).collect::<Vec<_>>(),
                [body, "Second"]
            );
        }
        let enclosing = format!("See:\n\n{}", mbox(&[note("Inner")]));
        let counted = format!("Content-Length: {}\n{}", enclosing.len() + 1, note(&enclosing));
        assert_eq!(read(mbox(&[counted, note("Second")])).await.len(), 2);
    }

    #[tokio::test]
    async fn a_damaged_message_is_named_by_its_offset_and_the_rest_is_read() {
        let first = mbox(&[note("One")]);
        let broken = mbox(&["\0\u{1} no headers\n".into()]);
        let catalog = catalog([&first[..], &broken, &first].concat()).await.unwrap();
        assert_eq!((catalog.entries.len(), catalog.failed), (2, 1));
        assert_eq!(
            (&catalog.failures[0].file[..], catalog.failures[0].offset),
            ("input", first.len() as u64)
        );
    }

    #[tokio::test]
    async fn what_cannot_be_read_is_refused_for_a_named_reason() {
        let deep = format!("<smses>{}", "<a>".repeat(100));
        for (content, reason) in [
            (&b"name,address\nBo,bo@example.org"[..], "not in a format"),
            (b"", "empty"),
            (b"\xff\xfeF\0r\0", "UTF-16"),
            (b"<calls><call number=\"1\"/></calls>", "call log"),
            (b"<!DOCTYPE smses [<!ENTITY a \"b\">]><smses/>", "DOCTYPE"),
            (deep.as_bytes(), "nesting"),
            (&zipped("a.zip", &zipped("b.zip", &zipped("c.eml", b"To: a"))), "inside an archive"),
            (b"PK\x03\x04 cut short", "zip"),
            (b"[{\"mapping\": {", "JSON"),
        ] {
            let refusal = catalog(content).await.err().unwrap().to_string();
            assert!(refusal.contains(reason) && refusal.contains("Kith reads mbox"), "{refusal}");
        }
    }
}
