//! The files that hold receipts, and the bytes that their signatures cover. Both are stored formats.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use kith_domain::{
    Id,
    record::{Fingerprint, Receipt},
};
use kith_replay::verify::{VerifyingKey, is_signed};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, Result, store::write_private};

/// Some editors put these bytes at the start of a UTF-8 file.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A receipt, with the fingerprints that its erasure suppressed. The receipt has only their digest.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReceiptFile {
    pub receipt: Receipt,
    pub suppressions: Vec<Fingerprint>,
}

impl ReceiptFile {
    /// Whether the receipt is for this space, is signed with this key, and matches its suppressions.
    pub fn is_genuine(&self, space: Id, key: &VerifyingKey) -> bool {
        let Receipt { attestation, signature } = &self.receipt;
        attestation.space == space
            && attestation.suppressions == digest(&self.suppressions)
            && is_signed(key, &attestation.message(), signature)
    }
}

/// All receipts of one space. The list is signed as a whole, so that none can be left out.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReceiptBundle {
    pub(super) space: Id,
    pub(super) receipts: Vec<ReceiptFile>,
    pub(super) signature: String,
}

impl ReceiptBundle {
    /// How many receipts it holds.
    pub fn count(&self) -> usize {
        self.receipts.len()
    }

    /// Writes the bundle as JSON, to a file that only this user can read.
    pub fn save(&self, path: &Path) -> Result<()> {
        write_private(path, self)
    }

    /// Reads a bundle. Its signatures are checked only when it is restored.
    pub fn load(path: &Path) -> Result<ReceiptBundle> {
        read_json(path)
    }

    /// The bytes that the bundle's own signature covers.
    pub(super) fn signed_bytes(&self) -> Vec<u8> {
        let signatures: String =
            self.receipts.iter().map(|file| file.receipt.signature.as_str()).collect();
        format!("kith receipts 1{}{signatures}", self.space).into_bytes()
    }

    /// Says why the bundle must not be applied to a space whose log has this key, if there is a reason.
    pub(super) fn problem(&self, space: Id, key: &VerifyingKey) -> Option<&'static str> {
        if self.space != space {
            Some("is for another space")
        } else if !is_signed(key, &self.signed_bytes(), &self.signature) {
            Some("is incomplete, altered, or not signed with this log's key")
        } else if !self.receipts.iter().all(|file| file.is_genuine(space, key)) {
            Some("holds a receipt that was altered")
        } else {
            None
        }
    }
}

/// The hash by which a receipt commits to a list of suppressions. It depends on their order.
pub fn digest(fingerprints: &[Fingerprint]) -> String {
    let mut hasher = blake3::Hasher::new();
    for Fingerprint { hash, key_id, normaliser } in fingerprints {
        hasher.update(format!("{hash} {key_id} {normaliser}\n").as_bytes());
    }
    hasher.finalize().to_string()
}

/// Reads a file that holds one receipt or a bundle.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|cause| Error::File { path: path.to_owned(), cause })?;
    serde_json::from_slice(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes)).map_err(|error| {
        let path = path.display();
        let line = error.line();
        Error::Setup(format!(
            "{path} is not a whole file of receipts in UTF-8 JSON (line {line}); nothing was applied"
        ))
    })
}

/// A space's folder of receipts, or an erasure's file in it, with the id that it is named by.
pub struct NamedById {
    pub id: Id,
    pub path: PathBuf,
}

/// Lists the entries of a folder that are named by an id. A missing folder has none.
pub fn list_named_by_id(folder: &Path) -> Result<Vec<NamedById>> {
    let paths: io::Result<Vec<PathBuf>> =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let with_id =
        |path: PathBuf| Some(NamedById { id: path.file_stem()?.to_str()?.parse().ok()?, path });
    match paths {
        Ok(paths) => Ok(paths.into_iter().filter_map(with_id).collect()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(Error::File { path: folder.to_owned(), cause }),
    }
}

#[cfg(test)]
mod tests {
    use ed25519_dalek::{Signer, SigningKey};

    use super::*;
    use crate::store::random_id;

    #[test]
    fn a_bundle_is_accepted_only_for_its_own_space_and_key() {
        let space = random_id();
        let signing = SigningKey::from_bytes(&[1; 32]);
        let mut bundle = ReceiptBundle { space, receipts: Vec::new(), signature: String::new() };
        bundle.signature = hex::encode(signing.sign(&bundle.signed_bytes()).to_bytes());
        let key = signing.verifying_key();
        let other_key = SigningKey::from_bytes(&[2; 32]).verifying_key();
        assert_eq!(bundle.problem(space, &key), None);
        assert_eq!(bundle.problem(random_id(), &key), Some("is for another space"));
        assert!(bundle.problem(space, &other_key).unwrap().contains("not signed"));
    }
}
