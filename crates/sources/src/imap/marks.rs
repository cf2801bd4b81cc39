//! How far each folder of a mailbox has been read, so that the next reading takes only what is new.
//!
//! A server gives each new mail of a folder a higher UID than any before. That holds for as long as
//! the folder's UIDVALIDITY stays the same.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// How far one folder has been read. It is stored as JSON, so its serde names must not change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FolderMark {
    pub validity: u32,
    /// Every mail up to this UID has been read, apart from those in `unfetched`.
    pub last_uid: u32,
    /// The UIDs of the mails that the server did not hand over.
    pub unfetched: BTreeSet<u32>,
    /// Whether the server refused the whole folder the last time.
    pub is_refused: bool,
}

impl FolderMark {
    /// The mark to go on from, now that the folder has this UIDVALIDITY.
    pub fn under_validity(&self, validity: u32) -> FolderMark {
        let kept = if validity == self.validity { self.clone() } else { FolderMark::default() };
        FolderMark { validity, is_refused: false, ..kept }
    }

    /// The lowest UID that may still have to be read.
    pub fn first_wanted(&self) -> u32 {
        self.unfetched.first().copied().unwrap_or(self.last_uid.saturating_add(1))
    }
}

/// The marks of a mailbox's folders. Each is filed under a keyed hash, and so names no folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    folders: BTreeMap<String, FolderMark>,
    #[serde(skip)]
    hash_key: [u8; 32],
}

impl Marks {
    /// Sets the secret with which the names of folders are hashed. It is not stored with the marks.
    pub fn with_hash_key(self, hash_key: [u8; 32]) -> Marks {
        Marks { hash_key, ..self }
    }

    /// How many mails and folders the server has refused, and will be asked for again.
    pub fn refused(&self) -> usize {
        self.folders.values().map(|mark| mark.unfetched.len() + usize::from(mark.is_refused)).sum()
    }

    /// The mark of a folder. One that has never been read gets an empty mark.
    pub(super) fn of_folder(&mut self, name: &str) -> &mut FolderMark {
        self.folders.entry(self.hash(name)).or_default()
    }

    /// Drops the marks of all other folders than these.
    pub(super) fn keep_only<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        let kept: BTreeSet<String> = names.map(|name| self.hash(name)).collect();
        self.folders.retain(|hash, _| kept.contains(hash));
    }

    fn hash(&self, name: &str) -> String {
        blake3::keyed_hash(&self.hash_key, name.as_bytes()).to_hex()[..32].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mark(last_uid: u32, unfetched: &[u32]) -> FolderMark {
        let unfetched = unfetched.iter().copied().collect();
        FolderMark { validity: 7, last_uid, unfetched, is_refused: false }
    }

    #[test]
    fn reading_goes_on_from_the_first_mail_that_is_missing() {
        for (mark, validity, expected) in [
            (mark(40, &[]), 7, 41),
            (mark(40, &[12, 30]), 7, 12),
            (mark(40, &[12]), 8, 1),
            (mark(u32::MAX, &[]), 7, u32::MAX),
        ] {
            assert_eq!(mark.under_validity(validity).first_wanted(), expected, "{mark:?}");
        }
    }

    #[test]
    fn stored_marks_keep_their_field_names_and_name_no_folder() {
        let mut marks = Marks::default().with_hash_key([1; 32]);
        *marks.of_folder("Clients/Norvik") = mark(40, &[12]);
        let json = serde_json::to_string(&marks).unwrap();
        let fields = r#"{"validity":7,"last_uid":40,"unfetched":[12],"is_refused":false}"#;
        assert!(json.ends_with(&format!("{fields}}}}}")) && !json.contains("Norvik"), "{json}");
        let stored: Marks = serde_json::from_str(&json).unwrap();
        assert_eq!(stored.clone().with_hash_key([1; 32]).of_folder("Clients/Norvik").last_uid, 40);
        assert_eq!(stored.with_hash_key([2; 32]).of_folder("Clients/Norvik").last_uid, 0);
    }
}
