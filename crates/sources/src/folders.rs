//! What folders, labels and file names say about the messages in them.

use crate::{Message, Skip};

const SENT: &[&str] = &[
    "sent",
    "sent items",
    "sent mail",
    "sent messages",
    "gesendet",
    "gesendete elemente",
    "gesendete objekte",
    "envoyés",
    "éléments envoyés",
    "messages envoyés",
    "enviados",
    "elementos enviados",
    "itens enviados",
    "posta inviata",
    "inviati",
    "verzonden",
    "verzonden items",
    "skickat",
    "sendt",
    "wysłane",
    "отправленные",
    "送信済み",
    "已发送",
];
const DRAFTS: &[&str] = &[
    "draft",
    "drafts",
    "outbox",
    "unsent messages",
    "templates",
    "entwürfe",
    "entwurf",
    "brouillons",
    "brouillon",
    "borradores",
    "rascunhos",
    "bozze",
    "concepten",
    "utkast",
    "черновики",
    "下書き",
    "草稿",
];
const SPAM: &[&str] = &[
    "spam",
    "junk",
    "junk mail",
    "junk email",
    "junk e mail",
    "bulk mail",
    "courrier indésirable",
    "correo no deseado",
    "posta indesiderata",
    "ongewenste e mail",
    "спам",
    "迷惑メール",
    "垃圾邮件",
];
const BULK: &[&str] = &["category promotions", "category social"];

impl Message {
    /// Notes a folder that the message lies in. A folder named for a year or the like is what the
    /// one above it is.
    pub(crate) fn file_under(&mut self, folder: &str) {
        let mut parts = folder.rsplit(['/', '\\', '.']);
        let is_subdivision = |part: &&str| {
            part.starts_with(|c: char| c.is_ascii_digit())
                || ["old", "archive", "archived"].contains(&&*part.to_lowercase())
        };
        self.note_name(parts.find(|part| !is_subdivision(part)).unwrap_or(folder));
        self.note_folder(folder);
    }

    /// Notes Gmail's labels. Only its own say anything, and those have no path.
    pub(crate) fn label(&mut self, labels: &str) {
        for label in labels.split(',').map(|label| label.trim_matches([' ', '"'])) {
            self.note_name(label);
            self.note_folder(label);
        }
        let is_category = self.folders.iter().any(|label| BULK.contains(&&*label.to_lowercase()));
        self.skip = self.skip.or((is_category && !self.filed_as_sent).then_some(Skip::Bulk));
    }

    fn note_name(&mut self, name: &str) {
        let name = name.to_lowercase().replace(['_', '-'], " ");
        let is = |names: &[&str]| names.contains(&name.trim());
        self.filed_as_sent |= is(SENT);
        let skips = [(DRAFTS, Skip::Draft), (SPAM, Skip::Spam)];
        self.skip =
            skips.into_iter().find(|(names, _)| is(names)).map(|(_, skip)| skip).or(self.skip);
    }

    fn note_folder(&mut self, folder: &str) {
        let folder = crate::message::line(folder, kith_domain::limits::NAME_CHARS);
        if !folder.is_empty() && !self.folders.contains(&folder) && self.folders.len() < 32 {
            self.folders.push(folder);
        }
    }

    /// Files a message that has a file to itself, by that file's path.
    pub(crate) fn file_by_path(&mut self, path: &str) {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let maildir = ["/cur", "/new"].iter().find_map(|leaf| folder.strip_suffix(leaf));
        self.file_under(maildir.unwrap_or(folder));
        let flags = file.rsplit_once("2,").filter(|(name, _)| name.ends_with([':', ';', '!']));
        if flags.is_some_and(|(_, flags)| flags.contains('D')) {
            self.skip = Some(Skip::Draft);
        }
    }
}

/// The folder that an mbox file stands for.
pub fn of_mbox(path: &str) -> &str {
    let endings = [".gz", "/mbox", ".mbox", ".mbx", ".txt"];
    endings.iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path))
}

/// Whether a file is a mail program's own bookkeeping, or a delivery that was never finished.
pub fn is_bookkeeping(path: &str) -> bool {
    let file = path.rsplit('/').next().unwrap_or(path);
    let names = [
        "subscriptions",
        "maildirfolder",
        "maildirsize",
        "table_of_contents",
        "archive_browser.html",
    ];
    file.starts_with('.')
        || ["dovecot", "courierimap"].iter().any(|start| file.starts_with(start))
        || file.ends_with(".msf")
        || names.contains(&file)
}
