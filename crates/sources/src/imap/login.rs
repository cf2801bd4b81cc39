//! Connecting to a mailbox and logging in, with a password or an OAuth token.

use async_imap::{Client, error::Error as ImapError};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;

use super::{
    mailbox::Mailbox,
    token::{self, XOAuth2},
    transport::{self, CONNECTION_LOST, await_reply},
};
use crate::error::Error;

const PASSWORD_REFUSED: &str = "the server refused the user name or the password";
const TOKEN_REFUSED: &str = "the server refused the user name or the OAuth token";

pub type LoggedIn = async_imap::Session<TlsStream<TcpStream>>;

impl Error {
    /// Whether an IMAP server refused the login. Trying that too often can lock the account.
    pub fn is_refused_login(&self) -> bool {
        matches!(self, Error::Imap(PASSWORD_REFUSED | TOKEN_REFUSED))
    }
}

/// Logs in on a new connection. A token lasts only a short time, so its command is run each time.
pub async fn log_in(mailbox: &Mailbox) -> Result<LoggedIn, Error> {
    if let Some(command) = &mailbox.token_command {
        let exchange = XOAuth2::new(&mailbox.user(), &token::from_command(command).await?);
        let client = connect(mailbox).await?;
        return await_verdict(TOKEN_REFUSED, client.authenticate("XOAUTH2", exchange)).await;
    }
    let advice = "set KITH_IMAP_PASSWORD, give --token-command, or run this in a terminal";
    let password = mailbox.password.as_ref().ok_or(Error::Imap(advice))?;
    let client = connect(mailbox).await?;
    await_verdict(PASSWORD_REFUSED, client.login(mailbox.user(), password)).await
}

/// Connects, and reads the server's greeting.
async fn connect(mailbox: &Mailbox) -> Result<Client<TlsStream<TcpStream>>, Error> {
    let certificate = mailbox.certificate.as_deref();
    let mut client =
        Client::new(transport::connect(mailbox.host(), mailbox.port(), certificate).await?);
    await_reply(client.read_response()).await?;
    Ok(client)
}

/// Waits for the end of a login, and tells a `refusal` from a connection that was lost meanwhile.
async fn await_verdict<C>(
    refusal: &'static str,
    login: impl Future<Output = Result<LoggedIn, (ImapError, C)>>,
) -> Result<LoggedIn, Error> {
    let verdict = await_reply(async { Ok::<_, Error>(login.await) }).await?;
    verdict.map_err(|(error, _)| match error {
        ImapError::Io(_) | ImapError::ConnectionLost => Error::Imap(CONNECTION_LOST),
        _ => Error::Imap(refusal),
    })
}
