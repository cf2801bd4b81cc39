//! Checking Ed25519 signatures, which Kith puts on checkpoints and on the receipts of erasures.

use ed25519_dalek::{Signature, VerifyingKey};

/// Whether `signature`, which is in hex, was made for `message` by the holder of `key`. A malformed
/// signature gives `false`.
pub fn is_signed(key: &VerifyingKey, message: &[u8], signature: &str) -> bool {
    let signature =
        hex::decode(signature).ok().and_then(|bytes| Signature::from_slice(&bytes).ok());
    signature.is_some_and(|signature| key.verify_strict(message, &signature).is_ok())
}

/// Parses a public key from hex, as `kith key show` prints it. Returns `None` if it is not a key.
pub fn public_key(text: &str) -> Option<VerifyingKey> {
    hex::decode(text.trim()).ok()?[..].try_into().ok()
}

#[cfg(test)]
mod tests {
    use ed25519_dalek::Signer;

    use super::*;
    use crate::fixtures::signing_key;

    #[test]
    fn a_signature_holds_only_for_its_own_message() {
        let key = signing_key().verifying_key();
        let signature = hex::encode(signing_key().sign(b"hello").to_bytes());
        assert!(is_signed(&key, b"hello", &signature));
        assert!(!is_signed(&key, b"hullo", &signature));
        assert!(!is_signed(&key, b"hello", &signature[2..]));
        assert!(!is_signed(&key, b"hello", "not hex"));
    }

    #[test]
    fn a_public_key_is_read_from_hex_with_space_around_it() {
        let key = signing_key().verifying_key();
        assert_eq!(public_key(&format!(" {}\n", hex::encode(key))), Some(key));
        assert_eq!(public_key("abcd"), None);
        assert_eq!(public_key("not hex"), None);
    }
}
