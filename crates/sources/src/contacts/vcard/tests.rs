use kith_domain::{command::Contact, limits};

use crate::contacts::testing::{read, related, saved_forms};

fn card(properties: &str) -> String {
    format!("BEGIN:VCARD\n{properties}\nEND:VCARD\n")
}

const APPLE: &str = "VERSION:3.0\nPRODID:-//Apple Inc.//iPhone OS 18.1//EN\nN:Falk;Inès;;Dr.;\n\
    FN:Dr. Inès Falk\nNICKNAME:Nessa\nX-MAIDENNAME:Roos\nORG:Norvik\\, Ltd;Harbour\nTITLE:Pilot\n\
    item1.EMAIL;type=INTERNET;type=pref:ines@post.example\nitem1.X-ABLabel:_$!<Other>!$_\n\
    TEL;type=CELL;type=VOICE:+44 7700 900100\nTEL;type=WORK;type=FAX:+44 20 7946 0100\n\
    item2.X-ABLabel:_$!<Father>!$_\nitem2.X-ABRELATEDNAMES;type=pref:Bo Falk\n\
    BDAY;X-APPLE-OMIT-YEAR=2000:2000-05-03\nNOTE:Sails.\\nLikes t\n ea.\nCATEGORIES:Crew,Friends\n\
    UID:7f3a-11\nREV:2025-03-04T10:00:00Z";

#[test]
fn an_apple_card_gives_all_its_fields_however_it_was_saved() {
    let expected = Contact {
        uid: Some("7f3a-11".into()),
        name: Some("Inès Falk".into()),
        other_names: vec!["Nessa".into(), "Roos".into()],
        emails: vec!["ines@post.example".into()],
        phones: vec!["+44 7700 900100".into()],
        organization: Some("Norvik, Ltd".into()),
        title: Some("Pilot".into()),
        is_organization: false,
        birthday: Some("--05-03".into()),
        related: vec![related("father", "Bo Falk")],
        note: Some("Sails.\nLikes tea.".into()),
    };
    for bytes in saved_forms(&card(APPLE)) {
        let outcome = read(bytes);
        assert_eq!(outcome.contacts, std::slice::from_ref(&expected));
        assert_eq!(outcome.messages[0].folders, ["Crew", "Friends"]);
        assert_eq!(outcome.messages[0].at, "2025-03-04T10:00:00Z".parse().ok());
    }
}

#[test]
fn a_card_keeps_its_digest_until_its_content_changes() {
    let digest = |text: &str| read(card(text)).messages.remove(0).digest;
    let exported_again = APPLE.replace("18.1", "19.0").replace("2025-03", "2025-09");
    assert_eq!(digest(&exported_again), digest(APPLE));
    assert_ne!(digest(&APPLE.replace("Pilot", "Captain")), digest(APPLE));
}

#[test]
fn version_2_is_decoded_from_quoted_printable_and_the_character_set_that_it_names() {
    let android = "VERSION:2.1\nN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=C3=\n=85s;J=C3=B8rn;;;=\n\n\
        TEL;CELL:+4740000000\nTEL;WORK;FAX:+4722000000\nNOTE;QUOTED-PRINTABLE:One=0D=0A=\nTEL: two\n\
        X-ANDROID-CUSTOM:vnd.android.cursor.item/relation;Liv;13;;;\n\
        X-ANDROID-CUSTOM:vnd.android.cursor.item/nickname;Jo;1;;;";
    let contact = read(card(android)).contacts.remove(0);
    assert_eq!(contact.name.unwrap(), "Jørn Ås");
    assert_eq!(contact.phones, ["+4740000000"]);
    assert_eq!(contact.note.unwrap(), "One\nTEL: two");
    assert_eq!(contact.related, [related("sister", "Liv")]);
    assert_eq!(contact.other_names, ["Jo"]);
    let outlook = b"BEGIN:VCARD\nVERSION:2.1\nFN;CHARSET=Windows-1252:J\xf8rn\nEND:VCARD";
    assert_eq!(read(outlook).names(), ["Jørn"]);
    let folded = b"BEGIN:VCARD\nFN:J\xc3\n \xb8rn\nEND:VCARD";
    assert_eq!(read(folded).names(), ["Jørn"]);
}

#[test]
fn version_4_has_uris_and_typed_relations() {
    let outcome = read(card(
        "VERSION:4.0\nREV:20250304T100000Z\nFN:Ines Falk\nTEL;VALUE=uri;TYPE=\"voice,home\":tel:+44-7700-900100\n\
         BDAY:1988-05-03\nRELATED;TYPE=spouse;VALUE=text:Tom Hale\nRELATED;TYPE=friend:urn:uuid:12",
    ));
    assert_eq!(outcome.contacts[0].phones, ["+44-7700-900100"]);
    assert_eq!(outcome.contacts[0].birthday.as_deref(), Some("1988-05-03"));
    assert_eq!(outcome.contacts[0].related, [related("spouse", "Tom Hale")]);
    assert!(outcome.warnings().contains("only an id"));
    assert_eq!(outcome.messages[0].at, "2025-03-04T10:00:00Z".parse().ok());
}

#[test]
fn a_card_for_a_firm_or_a_group_is_no_person() {
    for firm in [
        "N:Falk;Ines;;;\nFN:Norvik\nORG:Norvik;\nX-ABShowAs:COMPANY",
        "KIND:org\nFN:Norvik",
        "N:;;;;\nFN:Norvik\nORG:Norvik",
        "ORG:Norvik\nTEL:+4722000000",
    ] {
        let contact = read(card(firm)).contacts.remove(0);
        assert!(contact.is_organization && contact.name.is_none(), "{firm}");
        assert_eq!(contact.organization.unwrap(), "Norvik");
    }
    assert_eq!(read(card("N:Falk;Ines\nFN:Ines Falk\nORG:Ines Falk")).names(), ["Ines Falk"]);
    let group = read(card("N:Crew\nFN:Crew\nX-ADDRESSBOOKSERVER-KIND:group"));
    assert!(group.contacts.is_empty() && group.messages.len() == 1);
}

#[test]
fn a_photo_of_any_size_does_not_cost_the_card() {
    let folded = format!(" {}\n", "QUJD".repeat(18)).repeat(limits::CARD_BYTES / 30);
    let unfolded = "QUJD".repeat(limits::CARD_BYTES);
    let text = format!("PHOTO;ENCODING=b:\n{folded}LOGO:data:image/png;base64,{unfolded}\nFN:Bo");
    assert_eq!(read(card(&text)).names(), ["Bo"]);
}

#[test]
fn a_damaged_card_is_counted_and_lends_nothing_to_the_next() {
    let large = card(&format!("FN:Al\nNOTE:{}", "x".repeat(limits::CARD_BYTES)));
    for (damaged, reason) in [
        (&b"BEGIN:VCARD\nFN:Al\nTEL:+4722000000\n"[..], "no END:VCARD"),
        (b"FN:Al\nEND:VCARD\n", "no BEGIN:VCARD"),
        (b"BEGIN:VCARD\nFN:J\xf8rn\nEND:VCARD\n", "not UTF-8"),
        (large.as_bytes(), "over the limit"),
    ] {
        let outcome = read([card("FN:Bo").as_bytes(), damaged, card("FN:Vi").as_bytes()].concat());
        assert_eq!(outcome.names(), ["Bo", "Vi"]);
        assert!(outcome.contacts[1].phones.is_empty());
        assert!(matches!(&outcome.failures[..], [only] if only.contains(reason)), "{reason}");
    }
}

#[test]
fn joined_files_and_an_assistants_inner_card_are_kept_apart() {
    let outer = card(&format!("FN:Bo\nAGENT:\n{}EMAIL:bo@post.example", card("FN:Al\nTEL:555")));
    let outcome = read(format!("{}\u{feff}{}", outer.trim_end(), card("FN:Vi")));
    assert_eq!(outcome.names(), ["Bo", "Vi"]);
    assert_eq!(outcome.contacts[0].emails, ["bo@post.example"]);
    assert!(outcome.contacts[0].phones.is_empty());
}
