//! Mending a character whose bytes are split between two encoded words of a header.
//!
//! RFC 2047 forbids `=?UTF-8?Q?Andr=C3?= =?UTF-8?Q?=A9?=`, but mail programs write it, and
//! `mail_parser` decodes each word by itself.

use std::ops::Range;

use mail_parser::parsers::MessageStream;

/// An encoded word is looked for in this many bytes, so that a word with no end costs little.
const MAX_WORD_BYTES: usize = 1_000;

/// One encoded word, or several that have the same character set and only white space between them.
struct Run<'a> {
    /// Where it is in the headers.
    span: Range<usize>,
    charset: &'a [u8],
    /// Its text, in that character set.
    bytes: Vec<u8>,
}

impl<'a> Run<'a> {
    /// Reads the encoded word whose `=?` is at `start`.
    fn read_word(headers: &'a [u8], start: usize) -> Option<Run<'a>> {
        let word = &headers[start + 2..headers.len().min(start + MAX_WORD_BYTES)];
        let (charset, rest) = word.split_at(memchr::memchr(b'?', word)?);
        let (encoding, text) = rest.split_at_checked(3)?;
        let mut stream = MessageStream::new(text);
        let bytes = match encoding {
            b"?B?" | b"?b?" => stream.decode_base64_word()?,
            b"?Q?" | b"?q?" => stream.decode_quoted_printable_word()?,
            _ => return None,
        };
        let end = start + 2 + charset.len() + encoding.len() + stream.offset();
        Some(Run { span: start..end, charset, bytes })
    }

    fn is_continued_by(&self, next: &Run, headers: &[u8]) -> bool {
        self.charset.eq_ignore_ascii_case(next.charset)
            && headers[self.span.end..next.span.start].trim_ascii().is_empty()
    }

    /// Writes the run as one encoded word.
    fn as_one_word(&self) -> Vec<u8> {
        let escaped: String = self.bytes.iter().map(|byte| format!("={byte:02X}")).collect();
        [b"=?", self.charset, b"?Q?", escaped.as_bytes(), b"?="].concat()
    }
}

fn runs(headers: &[u8]) -> Vec<Run<'_>> {
    let mut runs: Vec<Run> = Vec::new();
    for start in memchr::memmem::find_iter(headers, b"=?") {
        if runs.last().is_some_and(|run| start < run.span.end) {
            continue;
        }
        let Some(word) = Run::read_word(headers, start) else { continue };
        match runs.last_mut() {
            Some(run) if run.is_continued_by(&word, headers) => {
                run.span.end = word.span.end;
                run.bytes.extend(word.bytes);
            }
            _ => runs.push(word),
        }
    }
    runs
}

/// How many characters of some encoded words cannot be decoded.
fn broken_characters(words: &[u8]) -> usize {
    let line = [words, b"\n"].concat();
    let value = MessageStream::new(&line).parse_unstructured();
    value.as_text().unwrap_or_default().matches(char::REPLACEMENT_CHARACTER).count()
}

/// Returns a header block with encoded words joined wherever that mends a character, or `None` if
/// it mends none. Other words stay apart, because joining whole ISO-2022-JP words would break them.
pub fn mend_split_characters(headers: &[u8]) -> Option<Vec<u8>> {
    let mut mended = Vec::new();
    let mut copied = 0;
    for run in runs(headers) {
        let broken = broken_characters(&headers[run.span.clone()]);
        if broken > 0 && broken_characters(&run.as_one_word()) < broken {
            mended.extend(&headers[copied..run.span.start]);
            mended.extend(run.as_one_word());
            copied = run.span.end;
        }
    }
    (copied > 0).then(|| [&mended, &headers[copied..]].concat())
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn a_name_and_a_subject_are_whole_wherever_their_bytes_are_split() {
        let mut random = StdRng::seed_from_u64(2047);
        for (encoding, text) in [
            (encoding_rs::UTF_8, "Zoë Ødegård"),
            (encoding_rs::UTF_8, "Анна Лунд"),
            (encoding_rs::SHIFT_JIS, "高梨誠"),
            (encoding_rs::GBK, "陈丽华"),
        ] {
            for _ in 0..50 {
                let bytes = encoding.encode(text).0;
                let word = |bytes: &[u8]| {
                    let charset = encoding.name().as_bytes();
                    Run { span: 0..0, charset, bytes: bytes.to_vec() }.as_one_word()
                };
                let words: Vec<_> = bytes.chunks(random.random_range(1..8)).map(word).collect();
                let words = String::from_utf8(words.join(&b"\r\n "[..])).unwrap();
                let mail = format!("From: {words} <a@x.org>\r\nSubject: {words}\r\n\r\nHello");
                let message = crate::mail::parse(mail.as_bytes(), Default::default()).unwrap();
                assert_eq!(message.from.unwrap().name.as_deref(), Some(text), "{words}");
                assert_eq!((&*message.subject, &*message.body), (text, "Hello"), "{words}");
            }
        }
    }

    #[test]
    fn whole_words_and_words_that_are_not_neighbours_are_left_alone() {
        for headers in [
            "To: =?ISO-2022-JP?B?GyRCOWIbKEI=?= =?ISO-2022-JP?B?GyRCTXwbKEI=?=\n",
            "To: =?UTF-8?Q?a=C3?= <a@x.org>, =?UTF-8?Q?=A9?= <b@x.org>\n",
            "To: =?UTF-8?Q?a=C3?= =?ISO-8859-1?Q?=A9?=\n",
            "To: =? =?? =?a?Q? =?a?B?=?",
        ] {
            assert_eq!(mend_split_characters(headers.as_bytes()), None, "{headers}");
        }
    }
}
