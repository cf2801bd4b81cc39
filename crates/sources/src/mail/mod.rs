//! Parsing the bytes of one mail into a [`Message`].

mod charset;
mod dates;
mod encoded_words;
mod headers;
pub(crate) mod html;

use std::{borrow::Cow, sync::LazyLock};

use dates::Dates;
pub use dates::WEEKDAYS;
use headers::header_length;
pub use headers::{is_mail, starts_with_header};
use itertools::Itertools;
use kith_domain::{Instant, hashed, limits, record::Channel};
use mail_parser::{
    DateTime, HeaderForm, HeaderValue, MessageParser, MessagePart, MimeHeaders, PartType,
};

use crate::{
    addresses,
    digest::Digest,
    error::Damage,
    message::{GmailRoute, Message, Skip},
    single_line::single_line,
};

type ParsedMail<'a> = mail_parser::Message<'a>;

static PARSER: LazyLock<MessageParser> = LazyLock::new(MessageParser::default);

/// Parses one mail, which may begin with its mbox separator. A date that is later than `now` is
/// taken for wrong.
pub fn parse(bytes: &[u8], now: Instant) -> Result<Message, Damage> {
    let (separator, bytes) = split_separator(bytes);
    let bytes = bytes.trim_ascii_start();
    if !starts_with_header(bytes) {
        return Err(Damage::NoHeaders);
    }
    let bytes = repair(bytes);
    let mail = PARSER.parse(bytes.as_ref()).ok_or(Damage::NoHeaders)?;
    let mut message = read_headers(&mail)?;
    let body = body_text(&mail);
    let dates = Dates::of(&mail, now);
    let date = dates.sent.or(dates.received);
    let at = date.map(|date| Instant(date.to_timestamp() * 1_000_000));
    message.at = at;
    // The digest is a stored format, so it is taken before anything below mends the message.
    let digest = digest(&mail, &message, dates.sent, &body);
    let mended = encoded_words::mend_split_characters(&bytes[..header_length(&bytes)]);
    if let Some(headers) = mended.as_ref().and_then(|mended| PARSER.parse_headers(mended)) {
        message = read_headers(&headers)?;
    }
    message.digest = digest;
    message.set_body(&body);
    message.at = at.or_else(|| dates::of_separator(separator, now));
    if let Some(date) = date {
        let sign = if date.tz_before_gmt { '-' } else { '+' };
        message.timezone = Some(format!("{sign}{:02}:{:02}", date.tz_hour, date.tz_minute));
    }
    Ok(message)
}

/// Splits off the `From ` line with which a mail from an mbox begins. It is empty if there is none.
fn split_separator(bytes: &[u8]) -> (&[u8], &[u8]) {
    let has_separator = bytes.starts_with(b"From ") && !starts_with_header(bytes);
    let line_end = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
    bytes.split_at(if has_separator { line_end } else { 0 })
}

/// Repairs what the parser cannot cope with: text in an undeclared character set, lines that end
/// in a bare carriage return, zero bytes in the headers, and too many enclosed messages.
fn repair(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut bytes = charset::decode_undeclared_text(bytes);
    if !bytes.contains(&b'\n') {
        bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    if bytes[..header_length(&bytes)].contains(&0) {
        bytes.to_mut().retain(|byte| *byte != 0);
    }
    // Deeply nested messages could overflow the stack, so only the headers of such a mail are kept.
    if memchr::memmem::find_iter(&bytes.to_ascii_lowercase(), b"message/").count()
        > limits::ENCLOSED_MESSAGES
    {
        let length = header_length(&bytes);
        bytes.to_mut().truncate(length);
    }
    bytes
}

/// Reads the parties, the subject, the ids and the labels. A mail must name a sender, unless it is
/// skipped anyway, as a draft is.
fn read_headers(mail: &ParsedMail) -> Result<Message, Damage> {
    let header = |name: &'static str| text_header(mail, name);
    let senders = mail.from().or(mail.sender());
    let mut message = Message {
        channel: Some(Channel::Email),
        from: addresses::parties(senders.into_iter(), header("X-From").as_deref())
            .into_iter()
            .next(),
        to: addresses::parties(mail.all_to(), header("X-To").as_deref()),
        cc: addresses::parties(mail.all_cc(), header("X-cc").as_deref()),
        bcc: addresses::parties(mail.all_bcc(), header("X-bcc").as_deref()),
        list: addresses::parties(mail.list_post().as_address().into_iter(), None)
            .pop()
            .map(|list| list.address),
        subject: single_line(mail.subject().unwrap_or_default(), limits::IDENTIFIER_CHARS),
        message_id: mail.message_id().map(|id| single_line(id, limits::IDENTIFIER_CHARS)),
        thread: header("X-GM-THRID")
            .or_else(|| thread_root(mail))
            .map(|id| single_line(&id, limits::IDENTIFIER_CHARS)),
        skip: skip_reason(mail),
        unaddressed_sender: senders.and_then(addresses::sender_without_address),
        ..Message::default()
    };
    if let Some(labels) = header("X-Gmail-Labels") {
        message.gmail_route = gmail_route(mail);
        message.add_gmail_labels(&labels);
    }
    if senders.is_none() && message.skip.is_none() {
        return Err(Damage::NoSender);
    }
    let visible = visible_recipients(&message);
    message.bcc.retain(|party| !visible.contains(&party.address.to_lowercase()));
    // One place among the participants is the sender's.
    let recipients = message.to.len() + message.cc.len() + message.bcc.len();
    if recipients >= limits::PARTICIPANTS && message.skip.is_none() {
        message.warnings.push(format!(
            "A mail has more recipients than Kith keeps, so only the first {} people on it were read.",
            limits::PARTICIPANTS
        ));
    }
    Ok(message)
}

/// How a mail came into a Gmail account. Gmail gives mail that is written in it at most a
/// `Received: by` header, and saves a chat with no Date header.
fn gmail_route(mail: &ParsedMail) -> Option<GmailRoute> {
    let is_delivered = mail.headers_raw().any(|(name, value)| {
        name.eq_ignore_ascii_case("return-path")
            || (name.eq_ignore_ascii_case("received") && value.trim_start().starts_with("from"))
    });
    if is_delivered {
        return Some(GmailRoute::Delivered);
    }
    (mail.header_raw("Date").is_some() && mail.to().is_some()).then_some(GmailRoute::Written)
}

/// The To and Cc addresses, in lower case, sorted and without repeats.
fn visible_recipients(message: &Message) -> Vec<String> {
    let recipients = message.to.iter().chain(&message.cc);
    recipients.map(|party| party.address.to_lowercase()).sorted().dedup().collect()
}

/// Hashes what all copies of a mail share. `body` is the whole text, before it is cut to size.
/// Display names and Bcc are left out, because they differ between copies.
fn digest(mail: &ParsedMail, message: &Message, sent: Option<DateTime>, body: &str) -> String {
    let mut digest = Digest::default();
    // Exports can give each copy a Message-ID of its own, so the id is used only if there is no
    // date. Nothing else then tells two copies from the same words sent twice.
    digest.add(match sent {
        Some(date) => date.to_timestamp().to_string(),
        None => message.message_id.clone().unwrap_or(hashed::time(message.at)),
    });
    digest.add(message.from.as_ref().map_or(String::new(), |from| from.address.to_lowercase()));
    digest.add(visible_recipients(message).join(",")).add(&message.subject).add(body);
    for attachment in mail.attachments() {
        digest.add(attachment.attachment_name().unwrap_or_default()).add(attachment.contents());
    }
    digest.finish()
}

/// The decoded value of a header, or of its last occurrence if it is repeated.
fn text_header(mail: &ParsedMail, name: &'static str) -> Option<String> {
    mail.header_as(name, HeaderForm::Text).pop()?.into_text().map(Cow::into_owned)
}

/// The Message-ID of the first mail of the thread, as far as this mail's headers show it.
fn thread_root(mail: &ParsedMail) -> Option<String> {
    let first = |value: &HeaderValue| Some(value.as_text_list()?.first()?.to_string());
    first(mail.references())
        .or_else(|| first(mail.in_reply_to()))
        .or(mail.message_id().map(str::to_owned))
}

/// Whether the headers mark the mail as a draft, as spam, or as sent by a list or a program.
fn skip_reason(mail: &ParsedMail) -> Option<Skip> {
    let reasons = mail.headers_raw().filter_map(|(name, value)| {
        let starts_with_any = |words: &[&str]| {
            let value = value.trim_start().as_bytes();
            words.iter().any(|word| {
                value
                    .get(..word.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
            })
        };
        match name.to_ascii_lowercase().as_str() {
            "x-unsent" if starts_with_any(&["1"]) => Some(Skip::Draft),
            "x-spam-flag" | "x-spam-status" | "x-spam" if starts_with_any(&["yes", "true"]) => {
                Some(Skip::Spam)
            }
            "list-id" | "list-unsubscribe" | "list-post" | "mailing-list" | "x-autoreply" => {
                Some(Skip::Bulk)
            }
            "precedence" if starts_with_any(&["bulk", "list", "junk", "auto_reply"]) => {
                Some(Skip::Bulk)
            }
            "auto-submitted" if !starts_with_any(&["no"]) => Some(Skip::Bulk),
            "content-type" if starts_with_any(&["multipart/report"]) => Some(Skip::Bulk),
            _ => None,
        }
    });
    reasons.min_by_key(|skip| *skip as u8)
}

/// The plain text parts of the body or, if those are blank, its HTML parts as text.
fn body_text(mail: &ParsedMail) -> String {
    let text_of = |part: &MessagePart| match &part.body {
        PartType::Text(text) => Some(text.to_string()),
        PartType::Html(markup) => Some(html::to_text(markup)),
        _ => None,
    };
    let plain = mail.text_bodies().filter_map(text_of).join("\n");
    if plain.trim().is_empty() { mail.html_bodies().filter_map(text_of).join("\n") } else { plain }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::streams::{Lines, MessageBytes};

    fn read(mail: impl AsRef<[u8]>) -> Message {
        let bytes = MessageBytes::read(Lines::new(mail.as_ref())).unwrap();
        parse(&bytes, "2026-01-01".parse().unwrap()).unwrap()
    }

    #[test]
    fn any_encoding_of_a_body_gives_its_text() {
        let huge = format!("{}\n", "QUJD".repeat(19)).repeat(250_000);
        let after_attachment = format!(
            "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n{huge}--b\n\nSmørbrød\n--b--"
        );
        for rest in [
        &b"Content-Type: text/plain; charset=iso-8859-1\n\nSm\xf8rbr\xf8d"[..],
        b"\nSm\xf8rbr\xf8d",
        b"Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\nSm=C3=B8r=\nbr=C3=B8d",
        b"Content-Type: text/html\n\n<style>p{}</style><div>Sm&oslash;rbr&#248;d</div>",
        "Subject: a\0b\n\nSmør\0brød".as_bytes(),
        after_attachment.as_bytes(),
    ] {
        assert_eq!(read([b"From: a@example.org\n", rest].concat()).body, "Smørbrød");
    }
        let nested = "Content-Type: message/rfc822\n\n".repeat(50_000);
        assert_eq!(read(format!("From: a@example.org\n{nested}")).skip, None);
        assert!(read(format!("From: a@example.org\n\n{}", "é ".repeat(50_000))).truncated);
    }

    #[test]
    fn names_are_read_and_never_put_on_another_address() {
        for (headers, expected) in [
        (&b"To: =?koi8-r?B?4c7OwQ==?= <a@x.org>, J\xf8rn Dahl <j@x.org>"[..], &[Some("Анна"), Some("Jørn Dahl")][..]),
        (b"To: Ruiz, Ana <a@x.org>, Bo Lund, M.D. <b@x.org>", &[Some("Ruiz, Ana"), Some("Bo Lund")]),
        (b"To: Ruiz, Ana M., MBA <a@x.org>, Bo Lund, Jr. <b@x.org>", &[Some("Ruiz, Ana M."), Some("Bo Lund, Jr.")]),
        (b"To: Ana Ruiz, Head of Sales <a@x.org>, Van Dyke, Bo <vandyke@x.org>", &[Some("Ana Ruiz"), Some("Van Dyke, Bo")]),
        (b"To: Bo Ruiz, Ana Ruiz <ruiz@x.org>, Cy Dahl, Di <di@x.org>, root, Eva Oak <e@x.org>", &[Some("Ana Ruiz"), Some("Di"), Some("Eva Oak")]),
        (b"To: Bo Lund, a@x.org", &[None]),
        (b"To: =?utf-8?B?Wm/D?= =?UTF-8?B?qyBMdW5k?= <z@x.org>", &[Some("Zoë Lund")]),
        (b"To: ana at x.org (Ana Ruiz)", &[Some("Ana Ruiz")]),
        (b"To: \"'a@x.org'\" <a@x.org>, \"Ruiz, Ana (IT)\" <b@x.org>", &[None, Some("Ruiz, Ana")]),
        (b"To: a.ruiz@x.org, bo.lund@x.org\nX-To: Ruiz Jr., Ana </O=X/CN=A>, Lund, Bo </O=X/CN=B>", &[Some("Ruiz, Ana"), Some("Lund, Bo")]),
        (b"To: bo.lund@x.org, cy@x.org\nX-To: Ana Ruiz, Bo Lund/Sales/X@X", &[Some("Bo Lund"), None]),
    ] {
        let message = read([b"From: a@example.org\n", headers, b"\n\nHello"].concat());
        assert_eq!(message.to.iter().map(|party| party.name.as_deref()).collect::<Vec<_>>(), expected);
    }
    }

    #[test]
    fn headers_mark_drafts_spam_and_bulk_mail() {
        for (headers, expected) in [
            ("X-Unsent: 1", Some(Skip::Draft)),
            ("List-Id: boats\nX-Spam-Flag: YES", Some(Skip::Spam)),
            ("Auto-Submitted: auto-replied", Some(Skip::Bulk)),
            ("Auto-Submitted: no", None),
        ] {
            assert_eq!(read(format!("From: a@x.org\n{headers}\n\nHi")).skip, expected, "{headers}");
        }
    }

    #[test]
    fn recipients_past_the_limit_give_a_warning() {
        let list = |name: &str, count| (0..count).map(|n| format!("{name}{n}@x.org")).join(", ");
        for (to, cc, warnings) in [(499, 0, 0), (500, 0, 1), (900, 0, 1), (250, 250, 1)] {
            let mail = format!("From: a@x.org\nTo: {}\nCc: {}\n\nHi", list("t", to), list("c", cc));
            assert_eq!(read(mail).warnings.len(), warnings, "{to} and {cc}");
        }
    }

    /// A failure here means that mail which is already stored or erased would be imported again.
    #[test]
    fn mail_keeps_its_released_digest() {
        let headers = b"From: Bo <bo@x.org>\nTo: vi@x.org\nDate: 2 Jan 2024 10:00 +0100\n";
        for (rest, expected) in [
            (&b"Subject: Boat\n\nIt is sold."[..], "d9153e05ae807680"),
            (b"Subject: Sm\xf8r\n\n\xcf\xf0\xe8\xe2\xe5\xf2, \xec\xe8\xf0", "08a1e6d21b7b8916"),
            (
                b"Content-Type: text/html\n\n<ol><li><a href=x>Boat</a><img alt=y src=z></ol>",
                "b08ec44594c9af9a",
            ),
        ] {
            assert_eq!(&read([headers, rest].concat()).digest[..16], expected);
        }
    }
}
