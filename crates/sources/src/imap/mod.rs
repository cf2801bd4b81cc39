//! Reading a mailbox over IMAP. Folders are opened read-only, so no mail is ever marked as seen.
//!
//! An import first fetches all the headers, to sort and select the mail, and then fetches the
//! bodies that it wants in batches.

mod folder;
mod mailbox;
mod transport;

use std::collections::HashMap;

use async_imap::types::{Flag, Name};
use folder::Folder;
use futures_util::TryStreamExt;
use itertools::Itertools;
use kith_domain::{Instant, limits};
pub use mailbox::Mailbox;
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
pub use transport::prepare_tls;
use transport::with_timeout;

use crate::{
    error::{Damage, Error},
    mail,
    message::{Message, Skip},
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
    session: async_imap::Session<TlsStream<TcpStream>>,
    folders: Vec<Folder>,
}

impl Connection {
    /// Connects, logs in and lists the folders.
    pub async fn open(mailbox: &Mailbox) -> Result<Connection, Error> {
        let password = mailbox
            .password
            .as_ref()
            .ok_or(Error::Imap("set KITH_IMAP_PASSWORD, or run this in a terminal"))?;
        let stream = transport::connect(mailbox.host(), mailbox.port()).await?;
        let mut client = async_imap::Client::new(stream);
        await_reply(client.read_response()).await?;
        let refused = "the server refused the user name or the password";
        let mut session = with_timeout(refused, client.login(mailbox.user(), password)).await?;

        let listed: Vec<Name> =
            await_reply(async { session.list(None, Some("*")).await?.try_collect().await }).await?;
        let wanted = mailbox.folder();
        let folders = listed
            .iter()
            .filter_map(Folder::from_listing)
            .filter(|folder| wanted.is_empty() || wanted.eq_ignore_ascii_case(&folder.name));
        let folders = folders.sorted_by(|a, b| a.encoded_name.cmp(&b.encoded_name)).collect_vec();
        if folders.is_empty() {
            return Err(Error::Imap("the account has no such folder"));
        }
        Ok(Connection { session, folders })
    }

    /// Calls `on_message` for every mail, with its folder's name, its location and a message that
    /// is parsed from its headers alone.
    pub async fn fetch_headers(
        &mut self,
        now: Instant,
        mut on_message: impl FnMut(&str, MessageLocation, Result<Message, Damage>),
    ) -> Result<(), Error> {
        for (index, folder) in self.folders.iter().enumerate() {
            let opened = await_reply(self.session.examine(&folder.encoded_name)).await?;
            if opened.exists == 0 {
                continue;
            }
            let mut fetched =
                await_reply(self.session.uid_fetch("1:*", "(UID FLAGS BODY.PEEK[HEADER])")).await?;
            while let Some(item) = await_reply(fetched.try_next()).await? {
                let Some(uid) = item.uid else { continue };
                let Some(headers) = item.header() else { continue };
                let message = mail::parse(headers, now).map(|mut message| {
                    message.add_folder(&folder.name);
                    message.filed_as_sent |= folder.is_sent;
                    let is_draft = item.flags().any(|flag| flag == Flag::Draft);
                    Message {
                        skip: is_draft.then_some(Skip::Draft).or(folder.skip).or(message.skip),
                        ..message
                    }
                });
                on_message(
                    &folder.name,
                    MessageLocation {
                        folder: index,
                        validity: opened.uid_validity.unwrap_or(0),
                        uid,
                    },
                    message,
                );
            }
        }
        // A cut connection ends a fetch without an error, so check that it is still up.
        await_reply(self.session.run_command_and_check_ok("NOOP")).await
    }

    /// Fetches whole mails, in the order of `wanted`. One that was deleted since its headers were
    /// read gives [`Damage::Vanished`].
    pub async fn fetch_messages(
        &mut self,
        wanted: &[MessageLocation],
        now: Instant,
    ) -> Result<Vec<Result<Message, Damage>>, Error> {
        let mut found = HashMap::new();
        for (folder, locations) in wanted.iter().into_group_map_by(|location| location.folder) {
            let validity = await_reply(self.session.examine(&self.folders[folder].encoded_name))
                .await?
                .uid_validity
                .unwrap_or(0);
            if validity != locations[0].validity {
                return Err(Error::Imap(
                    "the server renumbered a folder; resume the import to go on",
                ));
            }
            let uids = locations.iter().map(|location| location.uid).join(",");
            let query = format!("(UID BODY.PEEK[]<0.{}>)", limits::MESSAGE_BYTES);
            let mut fetched = await_reply(self.session.uid_fetch(uids, query)).await?;
            while let Some(item) = await_reply(fetched.try_next()).await? {
                if let Some(uid) = item.uid
                    && let Some(body) = item.body()
                {
                    found.insert(
                        MessageLocation { folder, validity, uid },
                        mail::parse(&MessageBytes::read(Lines::new(body))?, now),
                    );
                }
            }
        }
        // A cut connection ends a fetch early, and must not be mistaken for deleted mail.
        if found.len() < wanted.len() {
            await_reply(self.session.run_command_and_check_ok("NOOP")).await?;
        }
        Ok(wanted
            .iter()
            .map(|location| found.remove(location).unwrap_or(Err(Damage::Vanished)))
            .collect())
    }
}

/// Waits for the server's reply to a command. Any failure is reported as a lost connection.
async fn await_reply<T, E>(command: impl Future<Output = Result<T, E>>) -> Result<T, Error> {
    with_timeout("the server stopped answering; resume the import to go on", command).await
}
