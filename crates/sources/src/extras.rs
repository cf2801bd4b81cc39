//! Recognising the files that only accompany a chat export, such as its settings and pictures.
//! They hold no messages, and are not failures.

use std::collections::HashSet;

use crate::error::Damage;

/// A file with one of these endings was probably meant to be imported, wherever it is.
const MESSAGE_ENDINGS: [&str; 9] =
    [".mbox", ".eml", ".emlx", ".pst", ".ost", ".olm", ".msg", ".jsonl", ".xml"];

/// The chat exports that a walk has met so far.
#[derive(Default)]
pub struct Extras {
    /// The folders and archives that hold an export.
    places: HashSet<String>,
    /// The paths of the files that were sent in a WhatsApp chat.
    attachments: HashSet<String>,
}

fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Whether a file has a name that ChatGPT, Claude or WhatsApp gives to the messages themselves.
fn is_named_as_export(path: &str) -> bool {
    let file = split_path(path).1.to_lowercase();
    let is_whatsapp = file == "_chat.txt" || file.contains("whatsapp");
    (file.starts_with("conversations") || is_whatsapp)
        && [".json", ".txt", ".zip"].iter().any(|ending| file.ends_with(ending))
}

/// The key by which files are sorted so that an export is read before the files that accompany it.
pub fn reading_order(path: &str) -> (bool, bool) {
    (!is_named_as_export(path), !path.ends_with(".txt"))
}

impl Extras {
    /// Records that the file at `path` is a chat export. `archive` is the outermost archive that
    /// holds it, and `attachments` are the names of the files that were sent in the chat.
    pub fn add_export(&mut self, path: &str, archive: Option<&str>, attachments: Vec<String>) {
        let folder = split_path(path).0;
        self.places.insert(archive.unwrap_or(folder).to_owned());
        self.attachments.extend(attachments.iter().map(|file| format!("{folder}/{file}")));
    }

    fn is_beside_export(&self, path: &str) -> bool {
        path.match_indices('/').any(|(slash, _)| self.places.contains(&path[..slash]))
    }

    /// Whether a file was sent in a chat. It is not read, because a contact card or a mail that
    /// someone shared there is not the owner's. ChatGPT names such a file `file-ID`.
    pub fn is_attachment(&self, path: &str) -> bool {
        let file = split_path(path).1;
        let id = file.strip_prefix("file-").or(file.strip_prefix("file_")).unwrap_or_default();
        let is_upload = id.bytes().take_while(u8::is_ascii_alphanumeric).count() >= 20;
        self.attachments.contains(path) || (is_upload && self.is_beside_export(path))
    }

    /// Whether a file that cannot be read is only part of an export.
    pub fn explains(&self, path: &str, damage: &Damage) -> bool {
        matches!(damage, Damage::UnknownFormat | Damage::Empty | Damage::NestedArchive)
            && self.is_beside_export(path)
            && !is_named_as_export(path)
            && !MESSAGE_ENDINGS.iter().any(|ending| path.ends_with(ending))
    }
}
