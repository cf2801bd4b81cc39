//! The TLS connection to an IMAP server, and the time limit on every exchange over it.

use std::{sync::Arc, time::Duration};

use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream, rustls};

use crate::error::Error;

/// How long the server may take over any one reply.
const TIMEOUT: Duration = Duration::from_secs(60);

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
pub async fn with_timeout<T, E>(
    problem: &'static str,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, Error> {
    tokio::time::timeout(TIMEOUT, work).await.ok().and_then(Result::ok).ok_or(Error::Imap(problem))
}

/// Connects to a server whose certificate the system's authorities vouch for.
pub async fn connect(host: &str, port: u16) -> Result<TlsStream<TcpStream>, Error> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config = rustls::ClientConfig::builder_with_provider(Arc::new(provider()));
    let config = config
        .with_safe_default_protocol_versions()
        .map_err(|_| Error::Imap("TLS cannot be set up"))?;
    let connector =
        TlsConnector::from(Arc::new(config.with_root_certificates(roots).with_no_client_auth()));
    let stream =
        with_timeout("the server cannot be reached", TcpStream::connect((host, port))).await?;
    _ = stream.set_nodelay(true);
    let name = host.to_owned().try_into().map_err(|_| Error::Imap("the host name is not valid"))?;
    let untrusted =
        "TLS failed; if the server's certificate is private, name its authority in SSL_CERT_FILE";
    with_timeout(untrusted, connector.connect(name, stream)).await
}
