use super::*;

const BACKUP: &str = r#"<?xml version="1.0"?><!-- Bo's <phone> --><smses>
    <sms address="+12025550101" date="1700000000000" type="2" body="Home &amp; dry&#10;&#55357;&#56832;" contact_name="Bo &amp; Co&#55357;&#56832;"/>
    <sms address="72975" date="1700000001000" type="1" body="secret code"/>
    <sms address="+12025550101" date="1700000002000" type="3" body="secret draft"/>
    <mms address="+12025550101~+12025550102" date="1700000003" msg_box="1"><parts>
      <part ct="application/smil" text="&lt;smil/&gt;"/><part ct="text/plain" text='A "big" > boat'/></parts>
      <addrs><addr address="2025550102" type="137"/></addrs></mms></smses>"#;

fn read_all(backup: impl Read, with_text: bool) -> Vec<(u64, Result<Message, Damage>)> {
    let options =
        ReadOptions { now: "2026-01-01".parse().unwrap(), with_text, ..Default::default() };
    let mut all = Vec::new();
    assert!(read(backup, &options, &mut |offset, message| all.push((offset, message))).is_ok());
    all
}

/// The text that is stored for each message that is not skipped.
fn stored(backup: &str, with_text: bool) -> Vec<String> {
    let messages = read_all(backup.as_bytes(), with_text).into_iter().map(|(_, one)| one.unwrap());
    let wanted = messages.filter(|message| message.skip.is_none());
    wanted.map(|message| message.into_arrival(|_| false).text).collect()
}

#[test]
fn texts_give_who_and_when_and_no_words() {
    assert_eq!(
        stored(BACKUP, false),
        ["To: Bo & Co <+12025550101>\n", "From: <+12025550102>\nTo: <+12025550101>\n"]
    );
}

#[test]
fn words_are_kept_on_request_under_the_digest_of_the_first_release() {
    assert_eq!(
        stored(BACKUP, true),
        [
            "To: Bo & Co <+12025550101>\n\nHome & dry\n😀",
            "From: <+12025550102>\nTo: <+12025550101>\n\nA \"big\" > boat"
        ]
    );
    let released = blake3::hash(b"sms\0Some(1700000000000)\x002\0+12025550101\0Home&dry\0");
    for with_text in [false, true] {
        let (offset, message) = read_all(BACKUP.as_bytes(), with_text).remove(0);
        assert_eq!(message.unwrap().digest, released.to_string());
        assert_eq!(offset as usize, BACKUP.find("<sms ").unwrap());
    }
}

#[test]
fn a_large_attachment_costs_nothing_and_other_large_values_cost_one_text() {
    for (name, expected) in [("data", [true, true]), ("text", [false, true])] {
        let start = format!(r#"<smses><mms address="2025550101" msg_box="1"><part {name}=""#);
        let large = std::io::repeat(b'A').take(limits::ITEM_BYTES as u64 + 1);
        let end = r#""/></mms><sms address="2025550101" type="1"/></smses>"#;
        let all = read_all(start.as_bytes().chain(large).chain(end.as_bytes()), false);
        assert_eq!(all.iter().map(|(_, one)| one.is_ok()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn an_rcs_group_stands_for_its_members_and_its_id_for_nobody() {
    for id in [
        "d4vtcnrqgm2dambq@rcs.google.com",
        "sip:conf-81@chat.carrier.example",
        "3f2a81c0-77d1-4b0e-9c55-0a1b2c3d4e5f",
    ] {
        let mms = |mailbox, sender| {
            format!(
                r#"<mms address="{id}" contact_name="Book Club" msg_box="{mailbox}"><addrs>
                <addr address="{sender}" type="137"/><addr address="{id}" type="151"/>
                <addr address="+12025550100" type="151"/><addr address="+12025550101" type="151"/>
                </addrs></mms>"#
            )
        };
        let texts = [mms(2, "+12025550100"), mms(1, "+12025550101"), mms(1, "shop@rbm.goog")];
        let bare = format!(r#"<sms address="{id}" type="2"/>"#);
        assert_eq!(
            stored(&format!("<smses>{}{bare}</smses>", texts.concat()), false),
            ["To: <+12025550101>\n", "From: <+12025550101>\nTo: <+12025550100>\n"]
        );
    }
}
