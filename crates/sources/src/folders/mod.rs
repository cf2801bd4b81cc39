//! What the names of folders, Gmail labels and files say about a mail: that it was sent, or that it
//! is a draft, spam or bulk mail.

mod names;

use kith_domain::limits;

use self::names::Holds;
use crate::{
    message::{GmailRoute, Message, Skip},
    single_line::single_line,
};

/// A message keeps at most this many folders and labels.
const MAX_FOLDERS: usize = 32;

impl Message {
    /// Records a folder that the message is in. The last part of the folder's path says what kind
    /// it is, but subdivisions are passed over: `Sent/2019` and `Sent/Old` both hold sent mail.
    pub(crate) fn add_folder(&mut self, folder: &str) {
        let mut parts = folder.rsplit(['/', '\\', '.']);
        let is_subdivision = |part: &&str| {
            part.starts_with(|c: char| c.is_ascii_digit())
                || ["old", "archive", "archived"].contains(&&*part.to_lowercase())
        };
        self.classify_by_name(parts.find(|part| !is_subdivision(part)).unwrap_or(folder));
        self.remember_folder(folder);
    }

    /// Records the labels of an `X-Gmail-Labels` header. A label is matched whole, because Gmail's
    /// own have no path: a user's label `Work/Drafts` does not make a draft.
    pub(crate) fn add_gmail_labels(&mut self, labels: &str) {
        for label in labels.split(',').map(|label| label.trim_matches([' ', '"'])) {
            // Mail that a server delivered is no draft, though a user may file it under a word that
            // means drafts in another language.
            let is_users_label = self.gmail_route == Some(GmailRoute::Delivered)
                && names::holds(label) == Some(Holds::Drafts)
                && !label.to_lowercase().contains("draft");
            if !is_users_label {
                self.classify_by_name(label);
            }
            self.remember_folder(label);
        }
        let is_category = self.folders.iter().any(|label| names::is_bulk_category(label));
        self.skip = self.skip.or((is_category && !self.filed_as_sent).then_some(Skip::Bulk));
    }

    /// Marks the message as sent, as a draft or as spam, if that is what a folder of this name
    /// holds.
    fn classify_by_name(&mut self, name: &str) {
        match names::holds(name) {
            Some(Holds::Sent) => self.filed_as_sent = true,
            Some(Holds::Drafts) => self.skip = Some(Skip::Draft),
            Some(Holds::Spam) => self.skip = Some(Skip::Spam),
            None => {}
        }
    }

    /// Adds a folder to the message's list, unless it is there already or the list is full.
    fn remember_folder(&mut self, folder: &str) {
        let folder = single_line(folder, limits::NAME_CHARS);
        if !folder.is_empty() && !self.folders.contains(&folder) && self.folders.len() < MAX_FOLDERS
        {
            self.folders.push(folder);
        }
    }

    /// Records the folder of a mail that has a file to itself. In a Maildir, `cur` and `new` are
    /// not part of the folder's name, and the flag `D` in a file name such as `17.host:2,DS` marks
    /// a draft.
    pub(crate) fn add_folder_from_path(&mut self, path: &str) {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let maildir = ["/cur", "/new"].iter().find_map(|leaf| folder.strip_suffix(leaf));
        self.add_folder(maildir.unwrap_or(folder));
        let flags = file.rsplit_once("2,").filter(|(name, _)| name.ends_with([':', ';', '!']));
        if flags.is_some_and(|(_, flags)| flags.contains('D')) {
            self.skip = Some(Skip::Draft);
        }
    }
}

/// Whether a name is known as that of the folder or the label for sent mail.
pub fn is_sent(name: &str) -> bool {
    names::holds(name) == Some(Holds::Sent)
}

/// The folder that an mbox file stands for: `Mail/Sent.mbox.gz` gives `Mail/Sent`.
pub fn of_mbox(path: &str) -> &str {
    let endings = [".gz", "/mbox", ".mbox", ".mbx", ".txt"];
    endings.iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path))
}

/// Whether a file is hidden, or is an index or a setting of a mail program. Such a file is passed
/// over without being reported as a failure.
pub fn is_metadata_file(path: &str) -> bool {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(add: fn(&mut Message, &str), name: &str, is_sent: bool, skip: Option<Skip>) {
        let mut message = Message::default();
        add(&mut message, name);
        assert_eq!((message.filed_as_sent, message.skip), (is_sent, skip), "{name}");
    }

    #[test]
    fn a_folder_is_known_by_its_last_name_that_is_no_subdivision() {
        for (name, is_sent, skip) in [
            ("Mail/sent_items", true, None),
            ("INBOX.Sent.2019", true, None),
            ("Sent/Clients", false, None),
            ("Entwürfe", false, Some(Skip::Draft)),
            ("Junk E-mail/Old", false, Some(Skip::Spam)),
        ] {
            check(Message::add_folder, name, is_sent, skip);
        }
    }

    #[test]
    fn only_the_labels_of_gmail_itself_classify_a_mail() {
        for (name, is_sent, skip) in [
            ("Inbox,Category Promotions", false, Some(Skip::Bulk)),
            ("Sent,Category Promotions", true, None),
            ("Work/Drafts", false, None),
            ("Arkistoitu,Lähetetyt", true, None),
            (r#""\\Sent""#, true, None),
            ("Wersje robocze", false, Some(Skip::Draft)),
            ("스팸함", false, Some(Skip::Spam)),
            ("Ouvert,Catégorie\u{a0}: Réseaux sociaux", false, Some(Skip::Bulk)),
            (r#"Geöffnet,"Kategorie ""Werbung""""#, false, Some(Skip::Bulk)),
            ("Категория: Промоакции", false, Some(Skip::Bulk)),
            ("“推广”类别", false, Some(Skip::Bulk)),
            ("Kategori: Personlig", false, None),
            ("Category Association", false, None),
            ("Promotions,Category Updates", false, None),
        ] {
            check(Message::add_gmail_labels, name, is_sent, skip);
        }
    }

    #[test]
    fn a_maildir_path_gives_the_folder_and_the_draft_flag() {
        for (name, is_sent, skip) in [
            ("Maildir/.Sent/cur/17.host:2,S", true, None),
            ("Maildir/cur/17.host:2,DS", false, Some(Skip::Draft)),
        ] {
            check(Message::add_folder_from_path, name, is_sent, skip);
        }
    }
}
