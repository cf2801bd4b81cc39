//! Deciding whether to trust the certificate that an IMAP server shows.
//!
//! The usual check refuses a server whose own certificate is marked as an authority, and `openssl
//! req -x509` marks every self-signed certificate so. Such a server is accepted here if its
//! certificate is, byte for byte, one that is trusted. It must still prove that it has the key.

use std::{path::Path, sync::Arc};

use tokio_rustls::rustls::{
    CertificateError, DigitallySignedStruct, Error as TlsError, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};

use crate::error::Error;

pub const UNTRUSTED: &str = "TLS failed; if the server's certificate is self-signed or from a \
    private authority, name its PEM file with --certificate";

#[derive(Debug)]
pub struct Verifier {
    usual: Arc<WebPkiServerVerifier>,
    /// The certificates that the system trusts, or those in `SSL_CERT_FILE`.
    system: Vec<CertificateDer<'static>>,
    /// The certificates that the user named for this server.
    named: Vec<CertificateDer<'static>>,
}

impl Verifier {
    /// Trusts the system's authorities, and the certificates in the PEM file `named_file`.
    pub fn new(named_file: Option<&Path>, provider: Arc<CryptoProvider>) -> Result<Self, Error> {
        let named = rustls_native_certs::load_certs_from_paths(named_file, None).certs;
        if named_file.is_some() && named.is_empty() {
            return Err(Error::Imap(
                "the file given as --certificate cannot be read, or holds no certificate in PEM form",
            ));
        }
        let system = rustls_native_certs::load_native_certs().certs;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(system.iter().chain(&named).cloned());
        let usual = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider).build();
        Ok(Verifier { usual: usual.map_err(|_| Error::Imap(UNTRUSTED))?, system, named })
    }
}

impl ServerCertVerifier for Verifier {
    /// The usual check looks at a certificate's dates first, so the exceptions here never admit one
    /// that has expired. It reports a certificate that is marked as an authority as `Other`.
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, TlsError> {
        use CertificateError::{NotValidForNameContext, Other, UnknownIssuer};
        match self.usual.verify_server_cert(shown, intermediates, host, ocsp_response, now) {
            // The user said that this is the server's certificate, so it need not list the host.
            Err(TlsError::InvalidCertificate(
                Other(_) | UnknownIssuer | NotValidForNameContext { .. },
            )) if self.named.contains(shown) => Ok(ServerCertVerified::assertion()),
            Err(TlsError::InvalidCertificate(Other(_))) if self.system.contains(shown) => {
                verify_server_name(&ParsedCertificate::try_from(shown)?, host)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, TlsError> {
        self.usual.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, TlsError> {
        self.usual.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
