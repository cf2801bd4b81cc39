//! The address of an IMAP account, as the user gives it in an `imaps://` URL.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use url::Url;

use super::marks::Marks;
use crate::error::Error;

const DEFAULT_PORT: u16 = 993;

/// An IMAP account, or one folder of it. It does not implement `Debug`, so that the password is
/// never printed.
#[derive(Clone)]
pub struct Mailbox {
    /// The URL without its password, query and fragment.
    url: Url,
    /// The password that the URL held. If it held none, the caller must set this or `token_command`
    /// before the import.
    pub password: Option<String>,
    /// A line of shell that prints an OAuth access token. If it is set, the password is not used.
    pub token_command: Option<String>,
    /// A PEM file with the server's own certificate, or with that of its private authority.
    pub certificate: Option<PathBuf>,
    /// How far the mailbox has been read, if it is being followed. Only later mail is then read.
    pub marks: Option<Marks>,
}

fn percent_decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Mailbox {
    /// Reads `imaps://USER[:PASSWORD]@HOST[:PORT][/FOLDER]`.
    pub fn parse(text: &str) -> Result<Mailbox, Error> {
        let url = Url::parse(text)
            .ok()
            .filter(|url| url.scheme() == "imaps" && url.has_host() && !url.username().is_empty());
        let mut url = url.ok_or(Error::Imap(
            "the URL must be imaps://USER@HOST[:PORT][/FOLDER]; plain imap is not accepted",
        ))?;
        let password = url.password().map(percent_decoded);
        _ = url.set_password(None);
        url.set_query(None);
        url.set_fragment(None);
        Ok(Mailbox { url, password, token_command: None, certificate: None, marks: None })
    }

    /// The URL without the password, which is safe to store and to show.
    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// The name to log in with.
    pub fn user(&self) -> String {
        percent_decoded(self.url.username())
    }

    /// The host's name or IP address, without the brackets that a URL puts around an IPv6 address.
    pub(super) fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    pub(super) fn port(&self) -> u16 {
        self.url.port().unwrap_or(DEFAULT_PORT)
    }

    /// The one folder to read. It is empty if the whole account is to be read.
    pub(super) fn folder(&self) -> String {
        percent_decoded(self.url.path().trim_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_kept_without_its_password() {
        let mailbox =
            Mailbox::parse("imaps://vi%40x.org:p%21@mail.example/Sent%20Mail?a#b").unwrap();
        assert_eq!(mailbox.url(), "imaps://vi%40x.org@mail.example/Sent%20Mail");
        assert_eq!(mailbox.user(), "vi@x.org");
        assert_eq!(mailbox.password.as_deref(), Some("p!"));
        assert_eq!(mailbox.folder(), "Sent Mail");
    }

    #[test]
    fn a_url_needs_tls_and_a_user() {
        for url in ["imap://vi@mail.example", "imaps://mail.example", "mail.example"] {
            assert!(Mailbox::parse(url).is_err(), "{url}");
        }
    }
}
