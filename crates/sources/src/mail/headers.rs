//! Finding the header block in the raw bytes of a mail, before it is parsed.

/// A file is taken for a mail only if it has one of these headers.
const COMMON_HEADERS: [&str; 10] = [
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

/// The number of bytes before the first blank line.
pub fn header_length(bytes: &[u8]) -> usize {
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    lines.take_while(|line| !line.trim_ascii().is_empty()).map(<[u8]>::len).sum()
}

/// Whether some bytes begin with a header's name and its colon, as `Subject:` does.
pub fn starts_with_header(bytes: &[u8]) -> bool {
    let name =
        bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
    let length = name.count();
    length > 0 && bytes[length..].trim_ascii_start().starts_with(b":")
}

/// Whether the first bytes of a file are those of a mail: they begin with a header, and one of the
/// [`COMMON_HEADERS`] comes before the first blank line.
pub fn is_mail(start: &[u8]) -> bool {
    let headers = String::from_utf8_lossy(&start[..header_length(start)]).to_lowercase();
    starts_with_header(start)
        && headers.lines().any(|line| COMMON_HEADERS.iter().any(|name| line.starts_with(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_mail_if_it_starts_with_headers_that_mail_has() {
        for (start, expected) in [
            ("X-Mailer: x\nFROM: bo@x.org\n\nHello", true),
            ("Title: Minutes\n\nFrom: bo@x.org", false),
            ("Dear Vi,\nFrom: bo@x.org", false),
        ] {
            assert_eq!(is_mail(start.as_bytes()), expected, "{start}");
        }
    }
}
