//! Reading the files in which Apple Mail keeps one mail each.
//!
//! An `.emlx` file has a line with the mail's length, the mail, and a property list with its flags.
//! In a `.partial.emlx` file the attachments are empty, and their content is in files of its own.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use kith_domain::{Instant, limits};
use mail_parser::{MessageParser, PartType};
use memchr::memmem;

use crate::{
    error::Damage,
    mail,
    message::{Message, Skip},
    streams::{Lines, MessageBytes},
};

const DRAFT_FLAG: u64 = 1 << 6;
const JUNK_FLAG: u64 = 1 << 24;
/// The header of a part whose content Apple Mail has moved to a file.
const DETACHED_HEADER: &str = "X-Apple-Content-Length";
/// Mail programs write this many bytes on one line of base64, which is 76 characters.
const BASE64_LINE_BYTES: usize = 57;

const LACKS_ATTACHMENT: &str = "An attachment of a .partial.emlx file was not found beside it, so \
    another copy of that mail would not be known as a duplicate.";

/// Whether a file that starts with these bytes is in this format.
pub fn is_emlx(start: &[u8]) -> bool {
    memchr::memchr(b'\n', start).is_some_and(|end| {
        stated_length(&start[..end]).is_some() && mail::is_mail(&start[end + 1..])
    })
}

fn stated_length(line: &[u8]) -> Option<u64> {
    str::from_utf8(line).ok()?.trim().parse().ok()
}

/// Whether a file is one that Apple Mail keeps beside its mails: a mailbox's settings, or an
/// attachment such as `Attachments/17/2.1/plan.pdf`.
pub fn is_companion_file(path: &str) -> bool {
    let is_number = |part: &str| part.split('.').all(|digits| digits.parse::<u64>().is_ok());
    let parts: Vec<&str> = path.rsplit('/').take(4).collect();
    path.ends_with("mbox/Info.plist")
        || path.ends_with(".emlxpart")
        || matches!(parts[..], [_, part, mail, "Attachments"] if is_number(part) && is_number(mail))
}

/// Reads one file. `name` is its path in the import, and `on_disk` is where it is, unless it comes
/// from an archive.
pub fn read(
    mut lines: Lines<impl Read>,
    name: &str,
    on_disk: Option<&Path>,
    now: Instant,
) -> Result<Message, Damage> {
    let mut line = Vec::new();
    lines.read_line(&mut line)?;
    let end = lines.offset.saturating_add(stated_length(&line).unwrap_or(0));
    let mut kept = MessageBytes::default();
    while lines.read_line(&mut line)? {
        kept.push(&line);
    }
    let (bytes, properties) = split_properties(&kept.bytes);
    if properties.is_empty() && lines.offset < end {
        return Err(Damage::Malformed("the mail is cut short"));
    }
    let (bytes, is_whole) = with_attachments(bytes, on_disk);
    let mut message = mail::parse(&bytes, now)?;
    // `Sent.mbox/ID/Data/Messages/17.emlx` is in the folder `Sent`.
    match name.rsplit_once(".mbox/").or(name.rsplit_once(".imapmbox/")) {
        Some((folder, _)) => message.add_folder(&folder.replace(".mbox/", "/")),
        None => message.add_folder_from_path(name),
    }
    let flags = flags_in(properties).unwrap_or(0);
    let skips = [(DRAFT_FLAG, Skip::Draft), (JUNK_FLAG, Skip::Spam)];
    let flagged = skips.into_iter().find(|(flag, _)| flags & flag != 0);
    message.skip = flagged.map(|(_, skip)| skip).or(message.skip);
    if !is_whole && message.skip.is_none() {
        message.warnings.push(LACKS_ATTACHMENT.into());
    }
    Ok(message)
}

/// Splits the mail from the property list at its end. The stated length is not used for this,
/// because it is wrong once the file's line endings have been converted.
fn split_properties(bytes: &[u8]) -> (&[u8], &[u8]) {
    let has_list = bytes.trim_ascii_end().ends_with(b"</plist>");
    bytes.split_at(memmem::rfind(bytes, b"<?xml").filter(|_| has_list).unwrap_or(bytes.len()))
}

fn flags_in(properties: &[u8]) -> Option<u64> {
    let properties = String::from_utf8_lossy(properties);
    let value = properties.split_once("<key>flags</key>")?.1.trim_start();
    value.strip_prefix("<integer>")?.split('<').next()?.trim().parse().ok()
}

/// Puts a mail's detached attachments back, because they go into its digest. Also returns whether
/// all of them were found.
fn with_attachments(bytes: &[u8], on_disk: Option<&Path>) -> (Vec<u8>, bool) {
    let mut whole = MessageBytes::default();
    let mut copied = 0;
    let mut is_whole = true;
    for (number, body_start) in detached_parts(bytes) {
        let content = on_disk.and_then(|path| attachment(path, &number));
        let Some((content, before)) = content.zip(bytes.get(copied..body_start)) else {
            is_whole = false;
            continue;
        };
        // The file holds the decoded content. Of two headers for the encoding, the last one counts.
        whole.push(before.trim_ascii_end());
        whole.push(b"\nContent-Transfer-Encoding: base64\n\n");
        for chunk in content.chunks(BASE64_LINE_BYTES) {
            whole.push(format!("{}\n", STANDARD.encode(chunk)).as_bytes());
        }
        copied = body_start;
    }
    whole.bytes.extend_from_slice(&bytes[copied..]);
    (whole.bytes, is_whole)
}

/// The number of each detached part, such as `2.1`, and the offset of its empty body, in order.
fn detached_parts(bytes: &[u8]) -> Vec<(String, usize)> {
    let enclosed = memmem::find_iter(&bytes.to_ascii_lowercase(), b"message/").count();
    let is_partial = memmem::find(bytes, DETACHED_HEADER.as_bytes()).is_some();
    // Deeply nested messages could overflow the parser's stack.
    let is_wanted = is_partial && enclosed <= limits::ENCLOSED_MESSAGES;
    let Some(mail) = is_wanted.then(|| MessageParser::default().parse(bytes)).flatten() else {
        return Vec::new();
    };
    let mut detached = Vec::new();
    let mut waiting = vec![(Vec::<String>::new(), 0)];
    while let Some((numbers, id)) = waiting.pop() {
        let Some(part) = mail.part(id).filter(|_| numbers.len() < limits::BODY_DEPTH) else {
            continue;
        };
        let is_detached = part.headers.iter().any(|header| header.name() == DETACHED_HEADER);
        if let PartType::Multipart(children) = &part.body {
            let numbered = |index: usize| [&numbers[..], &[(index + 1).to_string()]].concat();
            let children = children.iter().enumerate().rev();
            waiting.extend(children.map(|(index, child)| (numbered(index), *child)));
        } else if is_detached {
            let number = if numbers.is_empty() { "1".into() } else { numbers.join(".") };
            detached.push((number, part.offset_body as usize));
        }
    }
    detached
}

/// The content of one part of `Messages/17.partial.emlx`. It is the file in `Attachments/17/PART`.
fn attachment(mail: &Path, part: &str) -> Option<Vec<u8>> {
    let id = mail.file_name()?.to_str()?.split('.').next()?;
    let folder = mail.parent()?.join("../Attachments").join(id).join(part);
    let mut files = fs::read_dir(folder).ok()?.flatten();
    let file = files.find(|file| {
        file.file_type().is_ok_and(|kind| kind.is_file()) && file.file_name() != ".DS_Store"
    })?;
    let mut content = Vec::new();
    let mut limited = File::open(file.path()).ok()?.take(limits::MESSAGE_BYTES as u64);
    limited.read_to_end(&mut content).ok()?;
    Some(content)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    const HEADERS: &str =
        "From: vi@example.org\nTo: bo@example.org\nDate: 1 Jan 2024 10:00 +0100\n";
    const NOW: Instant = Instant(1_800_000_000_000_000);

    fn wrapped(mail: &str, flags: u64) -> String {
        let list = format!("<dict><key>flags</key>\n\t<integer>{flags}</integer></dict>");
        format!("{:<10}\n{mail}<?xml version=\"1.0\"?>\n<plist>{list}</plist>\n", mail.len())
    }

    fn parsed(file: &str, name: &str, on_disk: Option<&Path>) -> Result<Message, Damage> {
        read(Lines::new(file.as_bytes()), name, on_disk, NOW)
    }

    #[test]
    fn any_mail_has_the_digest_that_it_has_alone_and_a_cut_file_is_reported() {
        let pieces = ["Hello ", "\n", "<?xml ", "</plist>", "From here", "ø", "12\n"];
        for seed in 0..200 {
            let mut random = StdRng::seed_from_u64(seed);
            let body: String = (0..9).map(|_| pieces[random.random_range(0..7)]).collect();
            let mail = format!("{HEADERS}\n{body}.");
            let alone = mail::parse(mail.as_bytes(), NOW).unwrap();
            let file = wrapped(&mail, 1);
            for file in [file.clone(), file.replace('\n', "\r\n")] {
                assert!(is_emlx(file.as_bytes()));
                assert_eq!(parsed(&file, "1.emlx", None).unwrap().digest, alone.digest, "{seed}");
            }
            let cut = &file[..random.random_range(11..HEADERS.len())];
            assert!(parsed(cut, "1.emlx", None).is_err(), "{seed}");
        }
    }

    #[test]
    fn the_mailbox_and_the_flags_say_what_is_sent_a_draft_or_spam() {
        for (name, flags, is_sent, skip) in [
            ("V10/A/Sent Messages.mbox/B/Data/1/Messages/7.emlx", 1, true, None),
            ("[Gmail].mbox/Spam.mbox/B/Data/Messages/7.emlx", 1, false, Some(Skip::Spam)),
            ("INBOX.mbox/Messages/7.emlx", 65, false, Some(Skip::Draft)),
            ("7.emlx", 1 << 24, false, Some(Skip::Spam)),
        ] {
            let message = parsed(&wrapped(&format!("{HEADERS}\nHi\n"), flags), name, None).unwrap();
            assert_eq!((message.filed_as_sent, message.skip), (is_sent, skip), "{name}");
        }
    }

    #[test]
    fn a_partial_file_has_the_digest_of_the_whole_mail_if_its_attachment_is_there() {
        let mail = |encoding: &str, rest: &str| {
            format!(
                "{HEADERS}Content-Type: multipart/mixed; boundary=b\n\n--b\n\nThe plan\n--b\n\
                 Content-Disposition: attachment; filename=plan.bin\n\
                 Content-Type: application/octet-stream\n\
                 Content-Transfer-Encoding: {encoding}\n{rest}\n--b--\n"
            )
        };
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("Messages")).unwrap();
        fs::create_dir_all(folder.path().join("Attachments/7/2")).unwrap();
        fs::write(folder.path().join("Attachments/7/2/plan.bin"), "a=b").unwrap();
        let path = folder.path().join("Messages/7.partial.emlx");
        for (encoding, content) in [("base64", "\nYT1i"), ("quoted-printable", "\na=3Db")] {
            let whole = mail::parse(mail(encoding, content).as_bytes(), NOW).unwrap();
            let file = wrapped(&mail(encoding, "X-Apple-Content-Length: 4\n\n"), 0);
            let restored = parsed(&file, "7.partial.emlx", Some(&path)).unwrap();
            assert_eq!((restored.digest, restored.warnings.len()), (whole.digest, 0));
            let alone = parsed(&file, "7.partial.emlx", None).unwrap();
            assert_eq!((alone.body.as_str(), alone.warnings.len()), ("The plan", 1));
        }
    }
}
