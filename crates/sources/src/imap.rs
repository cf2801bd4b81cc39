//! Reading a mailbox over IMAP with TLS. Folders are only examined, so no flag ever changes.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_imap::types::{Flag, NameAttribute};
use futures_util::TryStreamExt;
use itertools::Itertools;
use kith_domain::{Instant, limits};
use percent_encoding::percent_decode_str;
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream, rustls};
use url::Url;

use crate::{
    Damage, Error, Message, Skip,
    lines::{Lines, Slimmed},
    mail,
};

const PORT: u16 = 993;
const PATIENCE: Duration = Duration::from_secs(60);
const LOST: &str = "the server stopped answering; resume the import to go on";

#[expect(deprecated, reason = "sqlx and async-nats already use ring, and it builds with no CMake")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Gives the process a TLS provider for its HTTP clients, unless it has one.
pub fn prepare_tls() {
    _ = provider().install_default();
}

/// An account or one folder of it. It has no `Debug`, so that the password is never printed.
#[derive(Clone)]
pub struct Mailbox {
    /// Without the password.
    url: Url,
    pub password: Option<String>,
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Mailbox {
    pub fn parse(text: &str) -> Result<Mailbox, Error> {
        let url = Url::parse(text)
            .ok()
            .filter(|url| url.scheme() == "imaps" && url.has_host() && !url.username().is_empty());
        let mut url = url.ok_or(Error::Imap(
            "the URL must be imaps://USER@HOST[:PORT][/FOLDER]; plain imap is not accepted",
        ))?;
        let password = url.password().map(decoded);
        _ = url.set_password(None);
        url.set_query(None);
        url.set_fragment(None);
        Ok(Mailbox { url, password })
    }

    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    pub fn user(&self) -> String {
        decoded(self.url.username())
    }
}

/// Where a message lies on a server.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Remote {
    folder: usize,
    pub validity: u32,
    pub uid: u32,
}

struct Folder {
    /// As the server spells it.
    wire: String,
    name: String,
    is_sent: bool,
    skip: Option<Skip>,
}

pub struct Connection {
    session: async_imap::Session<TlsStream<TcpStream>>,
    folders: Vec<Folder>,
}

/// A server's own words are not passed on, because they can repeat what was sent.
async fn step<T, E>(
    problem: &'static str,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, Error> {
    tokio::time::timeout(PATIENCE, work).await.ok().and_then(Result::ok).ok_or(Error::Imap(problem))
}

/// Decodes the modified UTF-7 of folder names.
fn folder_name(wire: &str) -> String {
    let mut pieces = wire.split('&');
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for (encoded, rest) in pieces.map(|piece| piece.split_once('-').unwrap_or((piece, ""))) {
        let decode = mail_parser::decoders::charsets::map::charset_decoder(b"utf-7")
            .filter(|_| !encoded.is_empty());
        name += &decode.map_or("&".into(), |decode| {
            decode(format!("+{}-", encoded.replace(',', "/")).as_bytes())
        });
        name += rest;
    }
    name
}

impl Connection {
    pub async fn open(mailbox: &Mailbox) -> Result<Connection, Error> {
        let password = mailbox
            .password
            .as_ref()
            .ok_or(Error::Imap("set KITH_IMAP_PASSWORD, or run this in a terminal"))?;
        let host = mailbox.url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let config = rustls::ClientConfig::builder_with_provider(Arc::new(provider()));
        let config = config
            .with_safe_default_protocol_versions()
            .map_err(|_| Error::Imap("TLS cannot be set up"))?;
        let connector = TlsConnector::from(Arc::new(
            config.with_root_certificates(roots).with_no_client_auth(),
        ));
        let address = (host.as_str(), mailbox.url.port().unwrap_or(PORT));
        let stream = step("the server cannot be reached", TcpStream::connect(address)).await?;
        _ = stream.set_nodelay(true);
        let name = host.try_into().map_err(|_| Error::Imap("the host name is not valid"))?;
        let untrusted = "TLS failed; if the server's certificate is private, name its authority in SSL_CERT_FILE";
        let mut client =
            async_imap::Client::new(step(untrusted, connector.connect(name, stream)).await?);
        step(LOST, client.read_response()).await?;
        let refused = "the server refused the user name or the password";
        let mut session = step(refused, client.login(mailbox.user(), password)).await?;

        let listed: Vec<_> =
            step(LOST, async { session.list(None, Some("*")).await?.try_collect().await }).await?;
        let only = decoded(mailbox.url.path().trim_matches('/'));
        let folders = listed.iter().filter_map(|folder: &async_imap::types::Name| {
            let has = |attribute| folder.attributes().contains(&attribute);
            let skip = has(NameAttribute::Drafts)
                .then_some(Skip::Draft)
                .or(has(NameAttribute::Junk).then_some(Skip::Spam));
            let wire = folder.name().to_owned();
            let name = folder_name(folder.name());
            let is_wanted = !has(NameAttribute::NoSelect)
                && (only.is_empty() || only.eq_ignore_ascii_case(&name));
            is_wanted.then(|| Folder { wire, name, is_sent: has(NameAttribute::Sent), skip })
        });
        let folders = folders.sorted_by(|a, b| a.wire.cmp(&b.wire)).collect_vec();
        if folders.is_empty() {
            return Err(Error::Imap("the account has no such folder"));
        }
        Ok(Connection { session, folders })
    }

    pub async fn headers(
        &mut self,
        now: Instant,
        mut take: impl FnMut(&str, Remote, Result<Message, Damage>),
    ) -> Result<(), Error> {
        for (place, folder) in self.folders.iter().enumerate() {
            let opened = step(LOST, self.session.examine(&folder.wire)).await?;
            if opened.exists == 0 {
                continue;
            }
            let mut fetched =
                step(LOST, self.session.uid_fetch("1:*", "(UID FLAGS BODY.PEEK[HEADER])")).await?;
            while let Some(item) = step(LOST, fetched.try_next()).await? {
                let (Some(uid), Some(headers)) = (item.uid, item.header()) else { continue };
                let message = mail::parse(headers, now).map(|mut message| {
                    message.file_under(&folder.name);
                    message.filed_as_sent |= folder.is_sent;
                    let is_draft = item.flags().any(|flag| flag == Flag::Draft);
                    Message {
                        skip: is_draft.then_some(Skip::Draft).or(folder.skip).or(message.skip),
                        ..message
                    }
                });
                take(
                    &folder.name,
                    Remote { folder: place, validity: opened.uid_validity.unwrap_or(0), uid },
                    message,
                );
            }
        }
        // A link that was cut ends a fetch as its last message does.
        step(LOST, self.session.run_command_and_check_ok("NOOP")).await
    }

    pub async fn bodies(
        &mut self,
        wanted: &[Remote],
        now: Instant,
    ) -> Result<Vec<Result<Message, Damage>>, Error> {
        let mut found = HashMap::new();
        for (folder, remotes) in wanted.iter().into_group_map_by(|remote| remote.folder) {
            let validity = step(LOST, self.session.examine(&self.folders[folder].wire))
                .await?
                .uid_validity
                .unwrap_or(0);
            if validity != remotes[0].validity {
                return Err(Error::Imap(
                    "the server renumbered a folder; resume the import to go on",
                ));
            }
            let uids = remotes.iter().map(|remote| remote.uid).join(",");
            let query = format!("(UID BODY.PEEK[]<0.{}>)", limits::MESSAGE_BYTES);
            let mut fetched = step(LOST, self.session.uid_fetch(uids, query)).await?;
            while let Some(item) = step(LOST, fetched.try_next()).await? {
                if let (Some(uid), Some(body)) = (item.uid, item.body()) {
                    found.insert(
                        Remote { folder, validity, uid },
                        mail::parse(&Slimmed::read(Lines::new(body))?, now),
                    );
                }
            }
        }
        // A link that was cut ends a fetch early too, and must not pass for deleted mail.
        if found.len() < wanted.len() {
            step(LOST, self.session.run_command_and_check_ok("NOOP")).await?;
        }
        Ok(wanted
            .iter()
            .map(|remote| found.remove(remote).unwrap_or(Err(Damage::Vanished)))
            .collect())
    }
}
