//! Every message of some inputs, oldest first.
//!
//! Messages wait in a temporary file that has no name, so nothing of them outlives the process.
//! For IMAP only the headers wait there, and bodies are fetched when they are wanted.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    os::unix::fs::FileExt,
    path::PathBuf,
};

use kith_domain::{Instant, limits, record::Failure};

use crate::{
    Damage, Error, Mailbox, Message, Skip, Survey,
    files::Walker,
    imap::{Connection, Remote},
    message::line,
};

pub enum Place {
    /// A file or folder, and what to call it.
    Path(PathBuf, String),
    Imap(Mailbox),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub at: Option<Instant>,
    pub skip: Option<Skip>,
    /// The same for all copies of a message in files. For IMAP, it stands for the folder and UID.
    pub mark: u64,
    offset: u64,
    length: u32,
    remote: Option<(usize, Remote)>,
}

pub struct Catalog {
    pub entries: Vec<Entry>,
    pub survey: Survey,
    pub failed: usize,
    /// The first few of those.
    pub failures: Vec<Failure>,
    now: Instant,
    spool: BufWriter<File>,
    spooled: u64,
    spool_error: Option<io::Error>,
    connections: Vec<Connection>,
}

impl Catalog {
    /// Reads all the inputs once. Mail dated after `now` is taken to be wrongly dated.
    pub async fn read(places: Vec<Place>, now: Instant) -> Result<Catalog, Error> {
        let mut catalog = Catalog {
            entries: Vec::new(),
            survey: Survey::default(),
            failed: 0,
            failures: Vec::new(),
            now,
            spool: BufWriter::new(tempfile::tempfile()?),
            spooled: 0,
            spool_error: None,
            connections: Vec::new(),
        };
        for (number, place) in places.into_iter().enumerate() {
            match place {
                Place::Path(path, name) => {
                    path.metadata().map_err(|cause| Error::Missing(number + 1, cause.kind()))?;
                    let walking = tokio::task::spawn_blocking(move || {
                        let sink = &mut |file: &str, offset, message| {
                            catalog.add(file, offset, message, None)
                        };
                        Walker { now, sink }.path(&path, &name, 0);
                        catalog
                    });
                    catalog = walking.await.map_err(io::Error::other)?;
                }
                Place::Imap(mailbox) => {
                    let mut connection = Connection::open(&mailbox).await?;
                    let server = catalog.connections.len();
                    let take = |folder: &str, remote: Remote, message| {
                        catalog.add(folder, remote.uid.into(), message, Some((server, remote)))
                    };
                    connection.headers(now, take).await?;
                    catalog.connections.push(connection);
                }
            }
        }
        catalog.spool_error.take().map_or_else(|| catalog.spool.flush(), Err)?;
        if let Some(failure) = catalog.failures.first().filter(|_| catalog.entries.is_empty()) {
            return Err(Error::NothingReadable(failure.reason.clone()));
        }
        catalog.entries.sort_by_key(|entry| entry.at.unwrap_or(Instant::MAX));
        Ok(catalog)
    }

    fn fail(&mut self, file: &str, offset: u64, damage: &Damage) {
        if self.failures.len() < limits::PAGE_MAX {
            let file = line(file, limits::IDENTIFIER_CHARS);
            self.failures.push(Failure { file, offset, reason: damage.to_string() });
        }
    }

    fn add(
        &mut self,
        file: &str,
        offset: u64,
        message: Result<Message, Damage>,
        remote: Option<(usize, Remote)>,
    ) {
        let message = match message {
            Ok(message) => message,
            Err(damage) => {
                self.failed += 1;
                return self.fail(file, offset, &damage);
            }
        };
        self.survey.add(&message);
        let identity = remote.map_or_else(
            || message.digest.clone(),
            |(_, remote)| format!("{file} {} {}", remote.validity, remote.uid),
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
        let offset = self.spooled;
        let length = bytes.len() as u32;
        self.spooled += u64::from(length);
        self.entries.push(Entry {
            at: message.at,
            skip: message.skip,
            mark,
            offset,
            length,
            remote,
        });
    }

    /// Whether marks tell copies apart from distinct messages.
    pub fn knows_copies(&self) -> bool {
        self.connections.is_empty()
    }

    /// A message that is not skipped, with its headers at least.
    pub fn headers(&self, entry: &Entry) -> Result<Message, Error> {
        let mut bytes = vec![0; entry.length as usize];
        self.spool.get_ref().read_exact_at(&mut bytes, entry.offset)?;
        Ok(serde_json::from_slice(&bytes).map_err(io::Error::other)?)
    }

    /// Whole messages, in order. One that can no longer be read is `None`, and joins the failures.
    pub async fn messages(&mut self, entries: &[Entry]) -> Result<Vec<Option<Message>>, Error> {
        let mut messages = entries
            .iter()
            .map(|entry| self.headers(entry).map(Some))
            .collect::<Result<Vec<_>, _>>()?;
        for server in 0..self.connections.len() {
            let wanted = entries.iter().enumerate().filter_map(|(place, entry)| {
                Some((place, entry.remote.filter(|remote| remote.0 == server)?.1))
            });
            let (places, remotes): (Vec<usize>, Vec<Remote>) = wanted.unzip();
            let fetched = self.connections[server].bodies(&remotes, self.now).await?;
            for ((place, remote), message) in places.into_iter().zip(remotes).zip(fetched) {
                let folders =
                    messages[place].take().map(|headers| headers.folders).unwrap_or_default();
                match message {
                    Ok(message) => messages[place] = Some(Message { folders, ..message }),
                    Err(damage) => self.fail(&folders.concat(), remote.uid.into(), &damage),
                }
            }
        }
        Ok(messages)
    }
}
