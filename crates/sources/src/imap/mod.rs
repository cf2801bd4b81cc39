//! Reading a mailbox over IMAP. Folders are opened read-only, so no mail is ever marked as seen.
//!
//! An import first fetches the headers, to sort and select the mail, and then fetches the bodies
//! that it wants in batches. If the [`Mailbox`] has [`Marks`], only the mail after them is read.

mod fetched;
mod folder;
mod login;
mod mailbox;
mod marks;
mod session;
mod token;
mod transport;
mod trust;

use std::collections::{HashMap, HashSet};

use fetched::Fetched;
use folder::Folder;
use itertools::Itertools;
use kith_domain::{Instant, limits};
pub use mailbox::Mailbox;
pub use marks::Marks;
use session::{RENUMBERED, Session};
pub use transport::prepare_tls;

use crate::{
    error::{Damage, Error},
    mail,
    message::Message,
    streams::{Lines, MessageBytes},
};

/// Where a mail is on a server.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MessageLocation {
    /// The index of its folder in the [`Connection`].
    folder: usize,
    /// The folder's UIDVALIDITY. The server changes it whenever it gives the mails new UIDs.
    pub validity: u32,
    pub uid: u32,
}

/// A session that is logged in, and the folders that are to be read, sorted by name.
pub struct Connection {
    session: Session,
    folders: Vec<Folder>,
    /// What to fetch of each mail in order to sort and select it.
    header_items: &'static str,
    /// How far the headers have been read.
    marks: Marks,
    /// The mails whose headers were read, and whose bodies could then not be fetched.
    unfetched: HashSet<MessageLocation>,
}

/// The item of a `FETCH` that gives a whole mail, up to the size limit.
fn body_item() -> String {
    format!("BODY.PEEK[]<0.{}>", limits::MESSAGE_BYTES)
}

impl Connection {
    /// Connects, logs in and lists the folders.
    pub async fn open(mailbox: &Mailbox) -> Result<Connection, Error> {
        let mut session = Session::open(mailbox).await?;
        let header_items = match session.has_gmail_labels().await? {
            true => "UID FLAGS X-GM-LABELS BODY.PEEK[HEADER]",
            false => "UID FLAGS BODY.PEEK[HEADER]",
        };
        let wanted = mailbox.folder();
        let mut folders = session.folders().await?;
        folders.retain(|folder| wanted.is_empty() || wanted.eq_ignore_ascii_case(&folder.name));
        folders.sort_by(|a, b| a.encoded_name.cmp(&b.encoded_name));
        if folders.is_empty() {
            return Err(Error::Imap("the account has no such folder"));
        }
        let mut marks = mailbox.marks.clone().unwrap_or_default();
        marks.keep_only(folders.iter().map(|folder| folder.encoded_name.as_str()));
        Ok(Connection { session, folders, header_items, marks, unfetched: HashSet::new() })
    }

    /// Calls `on_message` for every mail that has not been read before, with its folder's name, its
    /// location and a message that is parsed from its headers alone.
    ///
    /// A mail or a folder that the server refuses is given as damage, unless the marks show that it
    /// was refused the last time too. A folder has the UID 0.
    pub async fn fetch_headers(
        &mut self,
        now: Instant,
        mut on_message: impl FnMut(&str, MessageLocation, Result<Message, Damage>),
    ) -> Result<(), Error> {
        for index in 0..self.folders.len() {
            if self.fetch_folder_headers(index, now, &mut on_message).await? {
                continue;
            }
            let folder = &self.folders[index];
            let mark = self.marks.of_folder(&folder.encoded_name);
            if !mark.is_refused {
                let location = MessageLocation { folder: index, validity: mark.validity, uid: 0 };
                on_message(&folder.name, location, Err(Damage::FolderRefused));
            }
            mark.is_refused = true;
        }
        Ok(())
    }

    /// Reads the headers in one folder, and moves its mark. Returns `false` if the server refuses
    /// the whole folder.
    async fn fetch_folder_headers(
        &mut self,
        index: usize,
        now: Instant,
        on_message: &mut impl FnMut(&str, MessageLocation, Result<Message, Damage>),
    ) -> Result<bool, Error> {
        let Connection { session, folders, header_items, marks, .. } = self;
        let folder = &folders[index];
        let Some(opened) = session.examine(&folder.encoded_name).await? else { return Ok(false) };
        let mut mark = marks.of_folder(&folder.encoded_name).under_validity(opened.validity);
        let Some(uids) = session.uids_from(&opened, mark.first_wanted()).await? else {
            return Ok(false);
        };
        let new_uids = uids.iter().copied().filter(|uid| *uid > mark.last_uid).collect_vec();
        let retried_uids = uids.intersection(&mark.unfetched).copied().collect_vec();
        let location = |uid| MessageLocation { folder: index, validity: opened.validity, uid };
        let mut take = |fetched: &Fetched| {
            let Some(headers) = fetched.headers else { return false };
            let message =
                mail::parse(headers, now).map(|message| fetched.classify(message, folder));
            on_message(&folder.name, location(fetched.uid), message);
            true
        };
        // A mail that was refused before counts as new only once the server hands over its body.
        let with_body = format!("{header_items} {}", body_item());
        let take_whole = |fetched: &Fetched| fetched.body.is_some() && take(fetched);
        mark.unfetched = session.fetch(&opened, &retried_uids, &with_body, take_whole).await?;
        for uid in session.fetch(&opened, &new_uids, header_items, take).await? {
            on_message(&folder.name, location(uid), Err(Damage::Refused));
            mark.unfetched.insert(uid);
        }
        mark.last_uid = new_uids.last().copied().unwrap_or(mark.last_uid);
        *marks.of_folder(&folder.encoded_name) = mark;
        Ok(true)
    }

    /// Fetches whole mails, in the order of `wanted`. One that was deleted since its headers were
    /// read gives [`Damage::Vanished`], and one that the server refuses gives [`Damage::Refused`].
    pub async fn fetch_messages(
        &mut self,
        wanted: &[MessageLocation],
        now: Instant,
    ) -> Result<Vec<Result<Message, Damage>>, Error> {
        let mut found = HashMap::new();
        self.unfetched.extend(wanted);
        for (folder, locations) in wanted.iter().into_group_map_by(|location| location.folder) {
            let validity = locations[0].validity;
            let location = |uid| MessageLocation { folder, validity, uid };
            let uids = locations.iter().map(|location| location.uid).collect_vec();
            let take = |fetched: &Fetched| {
                let Some(body) = fetched.body else { return false };
                let bytes = MessageBytes::read(Lines::new(body)).map_err(Damage::from);
                found.insert(
                    location(fetched.uid),
                    bytes.and_then(|bytes| mail::parse(&bytes, now)),
                );
                self.unfetched.remove(&location(fetched.uid));
                true
            };
            let refused = match self.session.examine(&self.folders[folder].encoded_name).await? {
                Some(opened) if opened.validity != validity => return Err(Error::Imap(RENUMBERED)),
                Some(opened) => {
                    self.session
                        .fetch(&opened, &uids, &format!("UID {}", body_item()), take)
                        .await?
                }
                None => uids.into_iter().collect(),
            };
            found.extend(refused.into_iter().map(|uid| (location(uid), Err(Damage::Refused))));
        }
        Ok(wanted
            .iter()
            .map(|location| found.remove(location).unwrap_or(Err(Damage::Vanished)))
            .collect())
    }

    /// The marks from which a later reading goes on, once all that was wanted has been stored.
    pub fn marks(&self) -> Marks {
        let mut marks = self.marks.clone();
        for location in &self.unfetched {
            let folder = &self.folders[location.folder];
            marks.of_folder(&folder.encoded_name).unfetched.insert(location.uid);
        }
        marks
    }

    /// Counts as unfetched what an earlier connection to the same mailbox did not get, until this
    /// one has fetched it.
    pub fn inherit_unfetched(&mut self, earlier: &Connection) {
        for location in &earlier.unfetched {
            let name = &earlier.folders[location.folder].encoded_name;
            if let Some(folder) = self.folders.iter().position(|one| one.encoded_name == *name)
                && self.marks.of_folder(name).validity == location.validity
            {
                self.unfetched.insert(MessageLocation { folder, ..*location });
            }
        }
    }

    /// How many of the bodies that were asked for the server did not hand over.
    pub fn unfetched_bodies(&self) -> usize {
        self.unfetched.len()
    }
}
