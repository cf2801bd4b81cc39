//! One mail message, from its bytes.

use std::{borrow::Cow, sync::LazyLock};

use itertools::Itertools;
use kith_domain::{Instant, hashed, limits, record::Channel};
use mail_parser::{
    DateTime, HeaderForm, HeaderValue, MessageParser, MessagePart, MimeHeaders, PartType,
    decoders::charsets::map::charset_decoder,
};

use crate::{
    Damage, Message, Skip, addresses, html,
    mbox::starts_with_header,
    message::{Digest, line},
};

type Parsed<'a> = mail_parser::Message<'a>;

static PARSER: LazyLock<MessageParser> = LazyLock::new(MessageParser::default);

/// 1981. Earlier dates come from clocks that were never set.
const EARLIEST: i64 = 347_155_200;
/// How far a date may lie beyond the message's arrival before it is taken for wrong.
const SKEW_SECONDS: i64 = 7 * 86_400;

fn header_length(bytes: &[u8]) -> usize {
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    lines.take_while(|line| !line.trim_ascii().is_empty()).map(<[u8]>::len).sum()
}

/// Whether a file begins as a message does.
pub fn is_mail(start: &[u8]) -> bool {
    let known = [
        "from:",
        "to:",
        "subject:",
        "date:",
        "received:",
        "message-id:",
        "mime-version:",
        "content-type:",
        "return-path:",
        "delivered-to:",
    ];
    let headers = String::from_utf8_lossy(&start[..header_length(start)]).to_lowercase();
    starts_with_header(start)
        && headers.lines().any(|line| known.iter().any(|name| line.starts_with(name)))
}

/// Makes raw 8-bit headers UTF-8, and the body too if it declares no usable charset.
fn mend_encoding(bytes: &[u8]) -> Cow<'_, [u8]> {
    if str::from_utf8(bytes).is_ok() {
        return bytes.into();
    }
    let lowered = bytes.to_ascii_lowercase();
    let declared = memchr::memmem::find(&lowered, b"charset=").and_then(|at| {
        let mut words =
            lowered[at + 8..].split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte));
        words.find(|word| !word.is_empty()).filter(|name| !name.ends_with(b"ascii"))
    });
    let (headers, body) =
        bytes.split_at(if declared.is_some() { header_length(bytes) } else { bytes.len() });
    match declared.and_then(charset_decoder).or(charset_decoder(b"windows-1252")) {
        Some(decode) if str::from_utf8(headers).is_err() => {
            [decode(headers).as_bytes(), body].concat().into()
        }
        _ => bytes.into(),
    }
}

pub fn parse(bytes: &[u8], now: Instant) -> Result<Message, Damage> {
    let bytes = bytes.trim_ascii_start();
    if !starts_with_header(bytes) {
        return Err(Damage::NoHeaders);
    }
    let mut bytes = mend_encoding(bytes);
    if !bytes.contains(&b'\n') {
        bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    if bytes[..header_length(&bytes)].contains(&0) {
        bytes.to_mut().retain(|byte| *byte != 0);
    }
    // Each level of nesting costs the parser stack.
    if memchr::memmem::find_iter(&bytes.to_ascii_lowercase(), b"message/").count()
        > limits::ENCLOSED_MESSAGES
    {
        let length = header_length(&bytes);
        bytes.to_mut().truncate(length);
    }
    let parsed = PARSER.parse(bytes.as_ref()).ok_or(Damage::NoHeaders)?;
    let header = |name: &'static str| text_header(&parsed, name);
    let senders = parsed.from().or(parsed.sender());
    let mut message = Message {
        channel: Some(Channel::Email),
        from: addresses::parties(senders.into_iter(), header("X-From").as_deref())
            .into_iter()
            .next(),
        to: addresses::parties(parsed.all_to(), header("X-To").as_deref()),
        cc: addresses::parties(parsed.all_cc(), header("X-cc").as_deref()),
        bcc: addresses::parties(parsed.all_bcc(), header("X-bcc").as_deref()),
        list: addresses::parties(parsed.list_post().as_address().into_iter(), None)
            .pop()
            .map(|list| list.address),
        subject: line(parsed.subject().unwrap_or_default(), limits::IDENTIFIER_CHARS),
        message_id: parsed.message_id().map(|id| line(id, limits::IDENTIFIER_CHARS)),
        thread: header("X-GM-THRID")
            .or_else(|| thread(&parsed))
            .map(|id| line(&id, limits::IDENTIFIER_CHARS)),
        skip: skip(&parsed),
        ..Message::default()
    };
    message.label(&header("X-Gmail-Labels").unwrap_or_default());
    if senders.is_none() && message.skip.is_none() {
        return Err(Damage::NoSender);
    }
    let open = message
        .to
        .iter()
        .chain(&message.cc)
        .map(|party| party.address.to_lowercase())
        .sorted()
        .dedup()
        .collect_vec();
    message.bcc.retain(|party| !open.contains(&party.address.to_lowercase()));
    let body = body(&parsed);
    message.set_body(&body);
    let (dated, arrived) = dates(&parsed, now);
    if let Some(date) = dated.or(arrived) {
        message.at = Some(Instant(date.to_timestamp() * 1_000_000));
        let sign = if date.tz_before_gmt { '-' } else { '+' };
        message.timezone = Some(format!("{sign}{:02}:{:02}", date.tz_hour, date.tz_minute));
    }

    let mut digest = Digest::default();
    // Without a date, only the id tells the same words sent twice from two copies.
    digest.add(
        dated.map_or(message.message_id.clone().unwrap_or(hashed::time(message.at)), |date| {
            date.to_timestamp().to_string()
        }),
    );
    digest.add(message.from.as_ref().map_or(String::new(), |from| from.address.to_lowercase()));
    digest.add(open.join(",")).add(&message.subject).add(&body);
    for attachment in parsed.attachments() {
        digest.add(attachment.attachment_name().unwrap_or_default()).add(attachment.contents());
    }
    Ok(Message { digest: digest.finish(), ..message })
}

fn text_header(parsed: &Parsed, name: &'static str) -> Option<String> {
    parsed.header_as(name, HeaderForm::Text).pop()?.into_text().map(Cow::into_owned)
}

fn thread(parsed: &Parsed) -> Option<String> {
    let first = |value: &HeaderValue| Some(value.as_text_list()?.first()?.to_string());
    first(parsed.references())
        .or_else(|| first(parsed.in_reply_to()))
        .or(parsed.message_id().map(str::to_owned))
}

fn skip(parsed: &Parsed) -> Option<Skip> {
    let reasons = parsed.headers_raw().filter_map(|(name, value)| {
        let says = |words: &[&str]| {
            let value = value.trim_start().as_bytes();
            words.iter().any(|word| {
                value
                    .get(..word.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
            })
        };
        match name.to_ascii_lowercase().as_str() {
            "x-unsent" if says(&["1"]) => Some(Skip::Draft),
            "x-spam-flag" | "x-spam-status" | "x-spam" if says(&["yes", "true"]) => {
                Some(Skip::Spam)
            }
            "list-id" | "list-unsubscribe" | "list-post" | "mailing-list" | "x-autoreply" => {
                Some(Skip::Bulk)
            }
            "precedence" if says(&["bulk", "list", "junk", "auto_reply"]) => Some(Skip::Bulk),
            "auto-submitted" if !says(&["no"]) => Some(Skip::Bulk),
            "content-type" if says(&["multipart/report"]) => Some(Skip::Bulk),
            _ => None,
        }
    });
    reasons.min_by_key(|skip| *skip as u8)
}

fn body(parsed: &Parsed) -> String {
    let text_of = |part: &MessagePart| match &part.body {
        PartType::Text(text) => Some(text.to_string()),
        PartType::Html(markup) => Some(html::to_text(markup)),
        _ => None,
    };
    let plain = parsed.text_bodies().filter_map(text_of).join("\n");
    if plain.trim().is_empty() {
        parsed.html_bodies().filter_map(text_of).join("\n")
    } else {
        plain
    }
}

/// The Date header if it can be believed, and the time of arrival.
fn dates(parsed: &Parsed, now: Instant) -> (Option<DateTime>, Option<DateTime>) {
    let is_real = |date: &DateTime| {
        let day = format!("{:04}-{:02}-{:02}", date.year, date.month, date.day);
        date.is_valid()
            && day.parse::<Instant>().is_ok()
            && (EARLIEST..=now.0 / 1_000_000 + 60).contains(&date.to_timestamp())
    };
    let arrived = parsed.headers_raw().filter(|(name, _)| name.eq_ignore_ascii_case("received"));
    let arrived =
        arrived.filter_map(|(_, value)| written_date(value.rsplit(';').next()?)).find(is_real);
    let in_time = |date: &DateTime| {
        arrived.is_none_or(|arrived| date.to_timestamp() <= arrived.to_timestamp() + SKEW_SECONDS)
    };
    (parsed.header_raw("Date").and_then(written_date).filter(is_real).filter(in_time), arrived)
}

/// Reads RFC 5322, RFC 3339, and the `Thu Nov  1 11:19:12 2001` of list archives. The parser
/// misreads a date with parts missing or out of order, so it is given them in their usual form.
fn written_date(text: &str) -> Option<DateTime> {
    let words: Vec<&str> = text
        .split('(')
        .next()?
        .split([' ', ',', '\t', '\r', '\n'])
        .filter(|word| !word.is_empty())
        .collect();
    if words.first()?.get(4..5) == Some("-") {
        let offset = words.get(2).and_then(|word| {
            zone(word)?.split_at_checked(3).map(|(hours, minutes)| format!("{hours}:{minutes}"))
        });
        let time = words.get(1).map(|time| format!("T{time}{}", offset.as_deref().unwrap_or("Z")));
        return DateTime::parse_rfc3339(&format!("{}{}", words[0], time.unwrap_or_default()));
    }
    let months =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let month = words
        .iter()
        .filter_map(|word| word.get(..3))
        .rfind(|start| months.contains(&&*start.to_ascii_lowercase()))?;
    let (day, year) =
        words.iter().filter(|word| word.bytes().all(|byte| byte.is_ascii_digit())).next_tuple()?;
    let year = match year.parse::<u16>().ok()? {
        short @ ..50 => short + 2000,
        short @ ..1000 => short + 1900,
        whole => whole,
    };
    let clock = words.iter().position(|word| word.contains(':'));
    let after_clock = clock.map_or(&[][..], |clock| &words[clock + 1..]);
    let zone = after_clock.iter().find_map(|word| zone(word)).unwrap_or("+0000".into());
    let mut time =
        clock.map_or("0", |clock| words[clock]).split(':').map(|part| part.parse::<u8>().ok());
    let mut hour = time.next()??;
    let minute = time.next().unwrap_or(Some(0))?;
    let second = time.next().unwrap_or(Some(0))?;
    if let Some(half) = ["am", "pm"]
        .iter()
        .position(|half| after_clock.iter().any(|word| word.eq_ignore_ascii_case(half)))
    {
        hour = hour % 12 + 12 * half as u8;
    }
    DateTime::parse_rfc822(&format!(
        "Mon, {day} {month} {year} {hour:02}:{minute:02}:{second:02} {zone}\n"
    ))
}

/// An offset as `+HHMM`, from digits or from a zone's name that has only one common meaning.
fn zone(word: &str) -> Option<String> {
    let named = "EST-05 EDT-04 CST-06 CDT-05 MST-07 MDT-06 PST-08 PDT-07 BST+01 CET+01 CEST+02 EET+02 EEST+03 MSK+03 JST+09 KST+09 AEST+10 AEDT+11 NZST+12 NZDT+13";
    let hours = named.split(' ').find_map(|entry| {
        entry.strip_prefix(word).filter(|rest| rest.len() == 3 && !word.is_empty())
    });
    let digits = word.trim_start_matches("GMT").trim_start_matches("UTC").replace(':', "");
    hours.map(|hours| format!("{hours}00")).or(digits.starts_with(['+', '-']).then_some(digits))
}
