//! Reading each format, and bad input, with no database. All the mail is fictional.

use std::io::Write;

use kith_domain::Instant;
use kith_sources::{Catalog, Message, Place, passages};
use kith_tests::letters::{ME, letter, mbox};

async fn catalog(content: impl AsRef<[u8]>) -> Result<Catalog, kith_sources::Error> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    Catalog::read(
        vec![Place::Path(file.path().into(), "input".into())],
        "2026-01-01".parse().unwrap(),
    )
    .await
}

async fn read(content: impl AsRef<[u8]>) -> Vec<Message> {
    let mut catalog = catalog(content).await.unwrap();
    let wanted: Vec<_> =
        catalog.entries.iter().copied().filter(|entry| entry.skip.is_none()).collect();
    catalog.messages(&wanted).await.unwrap().into_iter().flatten().collect()
}

fn note(body: &str) -> String {
    letter(1, ME, "bo@example.org", "", body)
}

fn zipped(name: &str, content: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(content).unwrap();
    archive.finish().unwrap().into_inner()
}

#[tokio::test]
async fn every_dialect_of_mbox_gives_the_same_messages() {
    let body = "Hello\n\nFrom here on we walk.\nYear: 1963\n\nFrom bo@example.org I heard nothing";
    let plain = mbox(&[note(body), note("Second")]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(plain.as_bytes()).unwrap();
    for file in [
        plain.clone().into_bytes(),
        mbox(&[note(&body.replace("\nFrom", "\n>From")), note("Second")]).into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        plain.replace("From someone Mon Jan  1 00:00:00 2024", "From -").into(),
        mbox(&[format!("Content-Length: 9\n{}", note(body)), note("Second")]).into(),
        zipped("Takeout/Mail/All mail Including Spam and Trash.mbox", plain.as_bytes()),
        gzip.finish().unwrap(),
    ] {
        assert_eq!(
            read(file).await.iter().map(|message| &message.body[..]).collect::<Vec<_>>(),
            [body, "Second"]
        );
    }
    let enclosing = format!("See:\n\n{}", mbox(&[note("Inner")]));
    let counted = format!("Content-Length: {}\n{}", enclosing.len() + 1, note(&enclosing));
    assert_eq!(read(mbox(&[counted, note("Second")])).await.len(), 2);
}

#[tokio::test]
async fn a_damaged_message_is_named_by_its_offset_and_the_rest_is_read() {
    let first = mbox(&[note("One")]);
    let broken = mbox(&["\0\u{1} no headers\n".into()]);
    let catalog = catalog([&first[..], &broken, &first].concat()).await.unwrap();
    assert_eq!((catalog.entries.len(), catalog.failed), (2, 1));
    assert_eq!(
        (&catalog.failures[0].file[..], catalog.failures[0].offset),
        ("input", first.len() as u64)
    );
}

#[tokio::test]
async fn a_bad_date_falls_back_to_arrival_and_never_to_now() {
    let arrived = "Received: by a.example.org; Tue, 2 Jan 2024 03:04:05 +0000\n";
    for (headers, expected) in [
        (format!("Date: Mon, 1 Jan 2024 23:00:00 -0200\n{arrived}"), Some("2024-01-02T01:00:00Z")),
        ("Date: 2 Jan 24 03:04 EST\n".into(), Some("2024-01-02T08:04:00Z")),
        ("Date: 2 Jan 2024 3:04 PM -0500\n".into(), Some("2024-01-02T20:04:00Z")),
        ("Date: 2 Jan 2024 10:00:00 GMT+0900\n".into(), Some("2024-01-02T01:00:00Z")),
        ("Date: 2 Jan 2024 10:00:00 CEST\n".into(), Some("2024-01-02T08:00:00Z")),
        ("Date: 2024-01-02 10:00:00 +0100\n".into(), Some("2024-01-02T09:00:00Z")),
        ("Date: Thu Nov  1 11:19:12 2001\n".into(), Some("2001-11-01T11:19:12Z")),
        (format!("Date: Thu, 1 Jan 1970 00:00:00 +0000\n{arrived}"), Some("2024-01-02T03:04:05Z")),
        (format!("Date: 1 Jan 2025 00:00:00 +0000\n{arrived}"), Some("2024-01-02T03:04:05Z")),
        (format!("Date: soon\n{arrived}"), Some("2024-01-02T03:04:05Z")),
        (arrived.into(), Some("2024-01-02T03:04:05Z")),
        ("Date: 1 Jan 2099 00:00:00 +0000\n".into(), None),
        ("Date: 31 Feb 2020 00:00:00 +0000\n".into(), None),
        (String::new(), None),
    ] {
        let at = read(format!("From: {ME}\n{headers}\nHello")).await[0].at;
        assert_eq!(at, expected.map(|time| time.parse::<Instant>().unwrap()), "{headers}");
    }
}

#[tokio::test]
async fn any_encoding_of_a_body_gives_its_text() {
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
        assert_eq!(read([b"From: a@example.org\n", rest].concat()).await[0].body, "Smørbrød");
    }
    let nested = "Content-Type: message/rfc822\n\n".repeat(50_000);
    assert_eq!(read(format!("From: a@example.org\n{nested}")).await.len(), 1);
    assert!(read(note(&"é ".repeat(50_000))).await[0].truncated);
}

#[tokio::test]
async fn names_are_read_and_never_put_on_another_address() {
    for (headers, expected) in [
        (&b"To: =?koi8-r?B?4c7OwQ==?= <a@x.org>, J\xf8rn Dahl <j@x.org>"[..], &[Some("Анна"), Some("Jørn Dahl")][..]),
        (b"To: ana at x.org (Ana Ruiz)", &[Some("Ana Ruiz")]),
        (b"To: \"'a@x.org'\" <a@x.org>, \"Ruiz, Ana (IT)\" <b@x.org>", &[None, Some("Ruiz, Ana")]),
        (b"To: a.ruiz@x.org, bo.lund@x.org\nX-To: Ruiz Jr., Ana </O=X/CN=A>, Lund, Bo </O=X/CN=B>", &[Some("Ruiz, Ana"), Some("Lund, Bo")]),
        (b"To: bo.lund@x.org, cy@x.org\nX-To: Ana Ruiz, Bo Lund/Sales/X@X", &[Some("Bo Lund"), None]),
    ] {
        let message = read([b"From: a@example.org\n", headers, b"\n\nHello"].concat()).await.remove(0);
        assert_eq!(message.to.iter().map(|party| party.name.as_deref()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn own_words_are_told_from_quotes_forwards_and_signatures() {
    for (subject, body, expected) in [
        (
            "",
            "Yes.\n\nOn 2 Jan 2024, at 10:00, Bo Lund wrote:\n> Coming?\n\nAt six.\n\n> Sure?",
            "own Yes.|quoted Bo Lund|own At six.|quoted Bo Lund",
        ),
        (
            "",
            "Ja.\n\nAm 02.01.2024 um 10:00 schrieb Bo <bo@x.org>:\n\nKommst du?",
            "own Ja.|quoted Bo <bo@x.org>",
        ),
        (
            "RE: x",
            "Done.\n\n-----Original Message-----\nFrom: Lund, Bo\nSent: Monday\nTo: Vi\n\nI will pay.",
            "own Done.|quoted Lund, Bo",
        ),
        (
            "Fwd: x",
            "See.\n\nFrom: Bo <bo@x.org>\nDate: Monday\nTo: Vi\n\nI will pay.",
            "own See.|forwarded Bo <bo@x.org>",
        ),
        (
            "",
            "-------- Message transféré --------\nSujet : x\nDe : Bo <bo@x.org>\n\nSalut",
            "forwarded Bo <bo@x.org>",
        ),
        (
            "",
            "Fine.\n\nBo Lund\n01/02/2024 10:00 AM\nTo: Vi\ncc:\n\nI will pay.",
            "own Fine.|quoted Bo Lund",
        ),
        (
            "",
            "Here it is.\n\nRegards,\nVi\nWeaver",
            "own Here it is.|signature Regards,\nVi\nWeaver",
        ),
        ("", "Here.\n-- \nI sell looms.", "own Here.|signature -- \nI sell looms."),
        ("", "Thanks!\nShe wrote:\nfrom: the heart", "own Thanks!\nShe wrote:\nfrom: the heart"),
    ] {
        let found = passages(subject, body).into_iter().map(|one| {
            format!("{} {}", one.kind, one.author.as_deref().unwrap_or(&body[one.start..one.end]))
        });
        assert_eq!(found.collect::<Vec<_>>().join("|"), expected);
    }
}

#[tokio::test]
async fn texts_give_who_and_when_and_no_words() {
    let backup = r#"<?xml version="1.0"?><smses>
        <sms address="+12025550101" date="1700000000000" type="2" body="secret &#55357;&#56832;" contact_name="Bo &amp; Co&#55357;&#56832;"/>
        <sms address="72975" date="1700000001000" type="1" body="secret code"/>
        <sms address="+12025550101" date="1700000002000" type="3" body="secret draft"/>
        <mms address="+12025550101~+12025550102" date="1700000003" msg_box="1"><parts><part text="secret"/></parts>
          <addrs><addr address="2025550102" type="137"/></addrs></mms></smses>"#;
    let stored = read(backup).await.into_iter().map(|message| message.into_arrival(|_| false).text);
    assert_eq!(
        stored.collect::<Vec<_>>(),
        ["To: Bo & Co <+12025550101>\n", "From: <+12025550102>\nTo: <+12025550101>\n"]
    );
}

#[tokio::test]
async fn what_cannot_be_read_is_refused_for_a_named_reason() {
    let deep = format!("<smses>{}", "<a>".repeat(100));
    for (content, reason) in [
        (&b"name,address\nBo,bo@example.org"[..], "not in a format"),
        (b"", "empty"),
        (b"\xff\xfeF\0r\0", "UTF-16"),
        (b"<calls><call number=\"1\"/></calls>", "call log"),
        (b"<!DOCTYPE smses [<!ENTITY a \"b\">]><smses/>", "DOCTYPE"),
        (deep.as_bytes(), "nesting"),
        (&zipped("inner.zip", &zipped("a.eml", b"From: a@example.org")), "inside an archive"),
        (b"PK\x03\x04 cut short", "zip"),
        (b"[{\"mapping\": {", "JSON"),
    ] {
        let refusal = catalog(content).await.err().unwrap().to_string();
        assert!(refusal.contains(reason) && refusal.contains("Kith reads mbox"), "{refusal}");
    }
}
