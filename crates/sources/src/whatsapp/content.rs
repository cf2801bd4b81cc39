//! Telling what a person wrote in an entry from what WhatsApp wrote there.
//!
//! The form of an entry decides wherever it can, because that is the same in all languages. The
//! words that are returned go into the digest, so these rules are part of the stored format.

use kith_domain::{limits, normalise::is_invisible};

use super::entries::Entry;
use crate::single_line::single_line;

/// iOS puts this left-to-right mark before the words that the app itself writes.
const MARK: char = '\u{200e}';
const QUOTES: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];
/// More words than this before a colon are a sentence, and not the name of a speaker.
const MAX_NAME_WORDS: usize = 10;
/// A placeholder such as "image omitted" has at most this many words.
const MAX_PLACEHOLDER_WORDS: usize = 5;

/// How the placeholders of iOS end. They are needed only for a line that has lost its first mark.
const OMITTED: &str = "omitted weggelassen omitido omitida omis omise absente omesso omessa \
    ocultado ocultada weggelaten отсутствует";
/// A part of the word for "edited", as in `<This message was edited>`.
const EDITED: &str =
    "edit bearbeitet modifi bewerkt redig edyt muokat düzenlen измен تعديل 编辑 編輯 編集 수정";
/// What Android writes in a speaker's name for a deleted message or a call. It has no mark.
const NOTICES: [&str; 22] = [
    "null",
    "this message was deleted",
    "you deleted this message",
    "waiting for this message",
    "missed voice call",
    "missed video call",
    "diese nachricht wurde gelöscht",
    "du hast diese nachricht gelöscht",
    "verpasster sprachanruf",
    "se eliminó este mensaje",
    "eliminaste este mensaje",
    "llamada perdida",
    "ce message a été supprimé",
    "vous avez supprimé ce message",
    "appel vocal manqué",
    "mensagem apagada",
    "chamada de voz perdida",
    "questo messaggio è stato eliminato",
    "hai eliminato questo messaggio",
    "dit bericht is verwijderd",
    "данное сообщение удалено",
    "вы удалили данное сообщение",
];

/// What an entry is.
#[derive(Debug, PartialEq)]
pub enum Content<'a> {
    /// A line from WhatsApp itself. iOS writes it `under` the name of the chat or of a member.
    Notice {
        under: Option<String>,
        has_quotation: bool,
    },
    Turn(Turn<'a>),
}

/// Something that a person sent.
#[derive(Debug, PartialEq)]
pub struct Turn<'a> {
    pub speaker: String,
    /// Their words. For a picture or a file, that is its caption.
    pub words: &'a str,
    /// Set for a picture or a file. It is the file's name, or empty if the export left the file out.
    pub attachment: Option<&'a str>,
}

impl Content<'_> {
    pub fn of(entry: &Entry) -> Content<'_> {
        let notice = |under| Content::Notice {
            under,
            has_quotation: entry.text.lines().next().is_some_and(|line| line.contains(QUOTES)),
        };
        let Some((speaker, text)) = split_speaker(&entry.text) else { return notice(None) };
        let text = without_edit_note(text.trim());
        let is_android = entry.stamp.layout.is_android;
        let on_ios = || ios_attachment(text, entry.is_marked).filter(|_| !is_android);
        if let Some((file, words)) = on_ios().or_else(|| attachment_on_first_line(text)) {
            return Content::Turn(Turn { speaker, words, attachment: Some(file) });
        }
        let plain = trimmed(text).trim_end_matches('.').to_lowercase();
        if (!is_android && text.starts_with(MARK)) || NOTICES.contains(&plain.as_str()) {
            return notice(Some(speaker));
        }
        Content::Turn(Turn { speaker, words: trimmed(text), attachment: None })
    }
}

fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// Splits `Bo: Hello` into the name and the rest. The colon in `Bo created group "Trip: Oslo"` ends
/// no name, because a quotation is still open there.
fn split_speaker(text: &str) -> Option<(String, &str)> {
    let line = text.lines().next()?;
    let colon = line.find(": ").or_else(|| Some(line.strip_suffix(':')?.len()))?;
    let name = single_line(&line[..colon].replace(is_invisible, ""), limits::NAME_CHARS);
    let is_name = !name.is_empty()
        && name.matches(QUOTES).count().is_multiple_of(2)
        && name.split(' ').count() <= MAX_NAME_WORDS;
    is_name.then(|| (name, &text[colon + 1..]))
}

fn without_edit_note(text: &str) -> &str {
    let Some((words, note)) = text.strip_suffix('>').and_then(|text| text.rsplit_once('<')) else {
        return text;
    };
    let note = note.to_lowercase();
    let is_note = is_phrase(&note) && EDITED.split(' ').any(|part| note.contains(part));
    if is_note { words.trim_end_matches([' ', MARK]) } else { text }
}

/// Whether a text is a few words and nothing else, as "Media omitted" is. One word in ASCII is not
/// enough, because people write `<grin>`.
fn is_phrase(text: &str) -> bool {
    let has_signs = text.contains(|c: char| c.is_ascii_punctuation() && !"'-".contains(c));
    let has_words = text.contains(' ') || !text.is_ascii();
    has_words && !has_signs && text.starts_with(char::is_alphabetic) && !text.contains('\n')
}

fn is_file_name(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, ending)| {
        (2..=5).contains(&ending.len())
            && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && ending.contains(char::is_alphabetic)
    })
}

/// The file's name in `<attached: 00000012-PHOTO.jpg>`, whatever the word before the colon is.
fn file_in_brackets(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<')?.strip_suffix('>')?;
    let file = trimmed(inside.split_once([':', '：'])?.1);
    (is_file_name(file) && !file.contains(['/', '@'])).then_some(file)
}

/// The file and the caption of an attachment from iOS, whose placeholder comes last, after a mark.
fn ios_attachment(text: &str, is_marked: bool) -> Option<(&str, &str)> {
    let placeholder = trimmed(text.rsplit_once(MARK)?.1);
    let caption = trimmed(text.split(MARK).next()?);
    // A document is described by its name and its number of pages, where a caption would be.
    let caption = if caption.ends_with('•') || is_file_name(caption) { "" } else { caption };
    if let Some(file) = file_in_brackets(placeholder) {
        return Some((file, caption));
    }
    let is_omitted = OMITTED.split(' ').any(|word| placeholder.ends_with(word));
    let is_short =
        is_phrase(placeholder) && placeholder.split(' ').count() <= MAX_PLACEHOLDER_WORDS;
    (is_short && (is_marked || is_omitted)).then_some(("", caption))
}

/// The file and the caption of an attachment whose placeholder is the whole first line, as
/// `<Media omitted>` and `IMG-20250314-WA0001.jpg (file attached)` are.
fn attachment_on_first_line(text: &str) -> Option<(&str, &str)> {
    let (line, caption) = text.split_once('\n').unwrap_or((text, ""));
    let line = trimmed(line);
    let inside = line.strip_prefix('<').and_then(|line| line.strip_suffix('>'));
    let left_out = inside.filter(|inside| is_phrase(trimmed(inside))).map(|_| "");
    let file = left_out.or_else(|| file_in_brackets(line)).or_else(|| file_before_note(line))?;
    // Android repeats the name of a document in place of a caption.
    let caption = trimmed(caption);
    let is_name = !caption.contains('\n') && is_file_name(caption) && !caption.contains("://");
    Some((file, if is_name { "" } else { caption }))
}

/// The file's name in `Bo Lund.vcf (file attached)`. A person may write `see plan.pdf (the new
/// one)`, so the name must be one that WhatsApp gave, or the note must be a known one.
fn file_before_note(line: &str) -> Option<&str> {
    let (file, note) = line.strip_suffix(')')?.rsplit_once('(')?;
    let file = trimmed(file);
    let notes = ["attach", "angehängt", "adjunto", "joint", "anexado", "allegato", "bijgevoegd"];
    let is_attached = (file.contains("-WA") && !file.contains(' '))
        || file.ends_with(".vcf")
        || (note.split(' ').count() == 2 && notes.iter().any(|word| note.contains(word)));
    (is_file_name(file) && is_phrase(trimmed(note)) && is_attached).then_some(file)
}
