//! The TLS connection to an IMAP server, and the time limit on every exchange over it.

use std::{path::Path, sync::Arc, time::Duration};

use kith_domain::limits;
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream, rustls};

use super::trust::{UNTRUSTED, Verifier};
use crate::error::Error;

/// How long the server may take over any one reply.
const TIMEOUT: Duration = Duration::from_secs(limits::IMAP_WAIT_SECONDS as u64);

pub const CONNECTION_LOST: &str = "the server stopped answering";

#[expect(deprecated, reason = "sqlx and async-nats already use ring, and it builds with no CMake")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Installs the cryptography that rustls uses in this process, unless one is installed. Call it
/// before building an HTTP client.
pub fn prepare_tls() {
    _ = provider().install_default();
}

/// Waits for `work`, and reports `problem` if it fails or takes too long. The server's own error
/// text is dropped, because it can repeat what was sent, such as the password.
async fn with_timeout<T, E>(
    problem: &'static str,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, Error> {
    tokio::time::timeout(TIMEOUT, work).await.ok().and_then(Result::ok).ok_or(Error::Imap(problem))
}

/// Waits for the server's reply to a command. Any failure is reported as a lost connection.
pub async fn await_reply<T, E>(command: impl Future<Output = Result<T, E>>) -> Result<T, Error> {
    with_timeout(CONNECTION_LOST, command).await
}

/// Connects to a server that the system's authorities, or the PEM file `certificate`, vouch for.
pub async fn connect(
    host: &str,
    port: u16,
    certificate: Option<&Path>,
) -> Result<TlsStream<TcpStream>, Error> {
    let provider = Arc::new(provider());
    let verifier = Arc::new(Verifier::new(certificate, provider.clone())?);
    let config = rustls::ClientConfig::builder_with_provider(provider);
    let config = config
        .with_safe_default_protocol_versions()
        .map_err(|_| Error::Imap("TLS cannot be set up"))?;
    let config = config.dangerous().with_custom_certificate_verifier(verifier);
    let connector = TlsConnector::from(Arc::new(config.with_no_client_auth()));
    let stream =
        with_timeout("the server cannot be reached", TcpStream::connect((host, port))).await?;
    _ = stream.set_nodelay(true);
    let name = host.to_owned().try_into().map_err(|_| Error::Imap("the host name is not valid"))?;
    let handshake = await_reply(async { Ok::<_, Error>(connector.connect(name, stream).await) });
    handshake.await?.map_err(|error| Error::Imap(handshake_problem(&error)))
}

/// Says why a TLS handshake failed.
fn handshake_problem(error: &std::io::Error) -> &'static str {
    use rustls::{CertificateError as Cause, Error::InvalidCertificate};
    match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(InvalidCertificate(
            Cause::ExpiredContext { .. } | Cause::NotValidYetContext { .. },
        )) => "TLS failed, because the server's certificate has expired or is not valid yet",
        Some(InvalidCertificate(Cause::NotValidForNameContext { .. })) => {
            "TLS failed, because the server's certificate is for another host"
        }
        Some(InvalidCertificate(_)) => UNTRUSTED,
        Some(_) => "TLS failed; check that the port is the one for IMAP over TLS, usually 993",
        None => CONNECTION_LOST,
    }
}
