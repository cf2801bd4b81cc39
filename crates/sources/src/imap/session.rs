//! The IMAP commands that an import sends. Each tells a refusal by the server, after which the
//! import goes on, from a lost connection, which is an error.

use std::collections::BTreeSet;

use async_imap::{
    error::Error as ImapError,
    imap_proto::{Response, Status},
    types::Name,
};
use futures_util::TryStreamExt;
use itertools::Itertools;
use kith_domain::limits;

use super::{
    fetched::Fetched,
    folder::Folder,
    login::{LoggedIn, log_in},
    mailbox::Mailbox,
    transport::{CONNECTION_LOST, await_reply},
};
use crate::error::Error;

/// One command asks for at most this many mails, because servers limit the length of a line.
const UIDS_PER_FETCH: usize = 500;

pub const RENUMBERED: &str = "the server renumbered a folder while it was being read";

/// A folder that has been opened for reading.
pub struct OpenFolder {
    encoded_name: String,
    /// The server changes it whenever it gives the folder's mails new UIDs.
    pub validity: u32,
    is_empty: bool,
    /// No mail in the folder has a UID as high as this.
    next_uid: Option<u32>,
}

pub struct Session {
    mailbox: Mailbox,
    imap: LoggedIn,
}

impl Session {
    pub async fn open(mailbox: &Mailbox) -> Result<Session, Error> {
        Ok(Session { imap: log_in(mailbox).await?, mailbox: mailbox.clone() })
    }

    /// The library ends a reply without an error when the connection is cut, so this must follow
    /// any of its replies that may be incomplete.
    async fn check_connection(&mut self) -> Result<(), Error> {
        await_reply(self.imap.run_command_and_check_ok("NOOP")).await
    }

    /// Lists the folders that can hold mail.
    pub async fn folders(&mut self) -> Result<Vec<Folder>, Error> {
        let listing = async { self.imap.list(None, Some("*")).await?.try_collect().await };
        let listed: Vec<Name> = await_reply(listing).await?;
        self.check_connection().await?;
        Ok(listed.iter().filter_map(Folder::from_listing).collect())
    }

    pub async fn has_gmail_labels(&mut self) -> Result<bool, Error> {
        Ok(await_reply(self.imap.capabilities()).await?.has_str("X-GM-EXT-1"))
    }

    /// Opens a folder read-only. Returns `None` if the server refuses.
    pub async fn examine(&mut self, encoded_name: &str) -> Result<Option<OpenFolder>, Error> {
        let reply = await_reply(async {
            match self.imap.examine(encoded_name).await {
                Err(ImapError::No(_) | ImapError::Bad(_) | ImapError::Validate(_)) => Ok(None),
                other => other.map(Some),
            }
        });
        let Some(status) = reply.await? else { return Ok(None) };
        if status.uid_validity.is_none() || status.exists == 0 {
            self.check_connection().await?;
        }
        Ok(Some(OpenFolder {
            encoded_name: encoded_name.to_owned(),
            validity: status.uid_validity.unwrap_or(0),
            is_empty: status.exists == 0,
            next_uid: status.uid_next,
        }))
    }

    /// Lists the folder's UIDs from `first` on. Returns `None` if the server refuses.
    pub async fn uids_from(
        &mut self,
        folder: &OpenFolder,
        first: u32,
    ) -> Result<Option<BTreeSet<u32>>, Error> {
        let mut uids = BTreeSet::new();
        if folder.is_empty || folder.next_uid.is_some_and(|next| (1..=first).contains(&next)) {
            return Ok(Some(uids));
        }
        let command = format!("UID FETCH {first}:* (UID)");
        let is_complete =
            self.send_fetch(folder, &command, |mail| _ = uids.insert(mail.uid)).await?;
        // A range that ends in `*` includes the last mail, even if its UID is lower than `first`.
        Ok(is_complete.then(|| uids.split_off(&first)))
    }

    /// Fetches `items` of some mails, and returns the UIDs of those that the server refused. `take`
    /// gets each reply, and says whether it had what was asked for. A deleted mail gets no reply,
    /// and is not counted as refused.
    ///
    /// One bad mail can make a server give up on the others in the same command, so those are asked
    /// for again in smaller groups.
    pub async fn fetch(
        &mut self,
        folder: &OpenFolder,
        uids: &[u32],
        items: &str,
        mut take: impl FnMut(&Fetched) -> bool,
    ) -> Result<BTreeSet<u32>, Error> {
        let mut refused = BTreeSet::new();
        for batch in uids.chunks(UIDS_PER_FETCH) {
            let mut groups = vec![batch.to_vec()];
            for _ in 0..=limits::IMAP_FETCH_RETRIES {
                let Some(asked) = groups.pop() else { break };
                let command = format!("UID FETCH {} ({items})", asked.iter().join(","));
                let mut missing = BTreeSet::from_iter(asked.iter().copied());
                let mut answered = BTreeSet::new();
                let on_reply = |mail: &Fetched| {
                    answered.insert(mail.uid);
                    if missing.contains(&mail.uid) && take(mail) {
                        missing.remove(&mail.uid);
                    }
                };
                if self.send_fetch(folder, &command, on_reply).await? {
                    refused.extend(missing.intersection(&answered));
                } else if asked.len() == 1 {
                    refused.extend(missing);
                } else {
                    groups.extend(smaller_groups(Vec::from_iter(missing), asked.len()));
                }
            }
            refused.extend(groups.into_iter().flatten());
        }
        Ok(refused)
    }

    /// Sends one `FETCH`, and returns whether the server carried all of it out. The library's own
    /// method is not used, because it hides the status that ends the reply.
    async fn send_fetch(
        &mut self,
        folder: &OpenFolder,
        command: &str,
        mut on_reply: impl FnMut(&Fetched),
    ) -> Result<bool, Error> {
        let sent_tag = await_reply(self.imap.run_command(command)).await?;
        loop {
            let response = await_reply(self.imap.read_response()).await?;
            match response.ok_or(Error::Imap(CONNECTION_LOST))?.parsed() {
                Response::Fetch(_, attributes) => {
                    Fetched::from_attributes(attributes).iter().for_each(&mut on_reply);
                }
                Response::Done { tag, status, .. } if *tag == sent_tag => {
                    return Ok(*status == Status::Ok);
                }
                // Dovecot refuses a mail that it cannot read by ending the session.
                Response::Data { status: Status::Bye, .. } => break,
                _ => {}
            }
        }
        self.imap = log_in(&self.mailbox).await?;
        match self.examine(&folder.encoded_name).await? {
            Some(reopened) if reopened.validity == folder.validity => Ok(false),
            Some(_) => Err(Error::Imap(RENUMBERED)),
            None => Err(Error::Imap(CONNECTION_LOST)),
        }
    }
}

/// Divides the mails that are `missing` after a refused command for `asked` mails. If some did
/// arrive, the server has probably stopped at the first missing one, so that is asked for alone.
fn smaller_groups(mut missing: Vec<u32>, asked: usize) -> impl Iterator<Item = Vec<u32>> {
    let first_size = if missing.len() < asked { missing.len().min(1) } else { asked / 2 };
    let rest = missing.split_off(first_size);
    [rest, missing].into_iter().filter(|group| !group.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refused_mails_are_asked_for_again_in_smaller_groups() {
        for (missing, asked, expected) in [
            (vec![1, 2, 3, 4], 4, vec![vec![3, 4], vec![1, 2]]),
            (vec![2, 3, 4], 4, vec![vec![3, 4], vec![2]]),
            (vec![4], 4, vec![vec![4]]),
            (vec![], 4, vec![]),
        ] {
            assert_eq!(smaller_groups(missing, asked).collect_vec(), expected);
        }
    }
}
