use itertools::Itertools;
use kith_domain::limits;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;

fn options(own_name: &str) -> ReadOptions {
    ReadOptions {
        now: "2026-01-01".parse().unwrap(),
        own_names: Vec::from_iter((!own_name.is_empty()).then(|| own_name.to_owned())),
        ..ReadOptions::default()
    }
}

/// The turns of an export, without its notices, or the first damage.
fn turns_in(export: &[u8], path: &str, options: &ReadOptions) -> Result<Vec<Message>, Damage> {
    let mut all = Vec::new();
    read(export, path, options, &mut |_, message| all.push(message))?;
    all.into_iter().filter_ok(|message| message.skip.is_none()).collect()
}

fn turns(export: &str) -> Vec<Message> {
    turns_in(export.as_bytes(), "chat.txt", &options("Vi Tormar")).unwrap()
}

/// An export from Android whose entries are all in one minute.
fn android(entries: &[&str]) -> String {
    entries.iter().map(|entry| format!("14/03/2025, 09:05 - {entry}\n")).collect()
}

fn digests(messages: &[Message]) -> Vec<String> {
    messages.iter().map(|message| message.digest.clone()).collect()
}

#[test]
fn only_what_people_wrote_is_kept_as_their_words() {
    let on_android = "14/03/2025, 09:05 - ";
    let on_ios = "[14/03/2025, 09:05:00] ";
    let marked = "\u{200e}[14/03/2025, 09:05:00] ";
    let pasted = "Bo: See\n[13/03/2025, 10:00:00] Ines: no";
    for (start, entry, expected) in [
        (on_android, "Bo: Two things\nMonday: yes", Some("Two things\nMonday: yes")),
        (on_android, pasted, Some(&pasted[4..])),
        (on_android, "Bo: <grin>", Some("<grin>")),
        (on_android, "Bo: see plan.pdf (the new one)", Some("see plan.pdf (the new one)")),
        (on_android, "Bo: At six <This message was edited>", Some("At six")),
        (on_android, "Bo: <Medien ausgeschlossen>", Some("")),
        (on_android, "Bo: <省略多媒體檔案>", Some("")),
        (on_android, "Bo: IMG-20250314-WA0001.jpg (файл добавлен)\nOur boat", Some("Our boat")),
        (on_android, "Bo: This message was deleted", None),
        (on_android, "Bo created group \"Trip: Oslo\"", None),
        (on_android, "Nachrichten sind verschlüsselt.", None),
        (on_ios, "Bo: \u{200e}Viestit ja puhelut on salattu.", None),
        (on_ios, "Bo: \u{200e}Missed voice call, \u{200e}Tap to call back", None),
        (on_ios, "Bo: \u{200e}image omitted", Some("")),
        (on_ios, "Bo: At six \u{200e}<Mensagem editada>", Some("At six")),
        (marked, "Bo: \u{200e}kuva jätetty pois", Some("")),
        (marked, "Bo: Our boat \u{200e}<Anhang: 00000003-PHOTO.jpg>", Some("Our boat")),
        (marked, "Bo: plan.pdf • \u{200e}3 pages \u{200e}document omitted", Some("")),
    ] {
        let found = turns(&format!("{start}Vi Tormar: Hi\n{start}{entry}\n"));
        assert_eq!(found.get(1).map(|turn| turn.body.as_str()), expected, "{entry}");
    }
}

#[test]
fn the_owner_is_told_by_name_or_by_the_title_or_asked_for() {
    let export = android(&["Vi Tormar: Hi", "Bo Lund: Hello"]);
    for (own_name, path, expected) in [
        ("vi  TORMAR", "chat.txt", Some("Hi")),
        ("Vi", "chat.txt", Some("Hi")),
        ("Bo Lund", "chat.txt", Some("Hello")),
        ("", "WhatsApp-Chat mit Bo Lund.txt", Some("Hi")),
        ("", "WhatsApp Chat - Bo Lund (2).zip/_chat.txt", Some("Hi")),
        ("", "chat.txt", None),
        ("Ines Roe", "chat.txt", None),
    ] {
        match turns_in(export.as_bytes(), path, &options(own_name)) {
            Ok(turns) => {
                let own = turns.iter().find(|turn| turn.author == Some(Author::Owner)).unwrap();
                assert_eq!(Some(own.body.as_str()), expected, "{own_name} {path}");
            }
            Err(damage) => assert!(expected.is_none() && damage.to_string().contains("--me")),
        }
    }
}

#[test]
fn a_partner_joins_and_so_does_a_small_group_in_which_the_owner_wrote() {
    let crowd =
        (0..=limits::CHAT_JOINERS).map(|number| format!("Guest {number}: Hi")).collect_vec();
    let crowd = crowd.iter().map(String::as_str).chain(["Vi Tormar: Hi", "Bo: Hi"]).collect_vec();
    for (entries, correspondent, may_join) in [
        (&["Bo: Hi"][..], Some("Bo"), true),
        (&["Bo: Hi", "Vi Tormar: Hi"], Some("Bo"), true),
        (&["Bo created group \"Trip\"", "Bo: Hi", "Vi Tormar: Hi"], None, false),
        (&["Vi Tormar: Hi", "Ines: Hi", "Bo: Hi"], Some("Bo"), true),
        (&["Vi Tormar: Hi", "Ines: Hi", "~\u{202f}Bo: Hi"], Some("~ Bo"), false),
        (&["Tom: Hi", "Ines: Hi", "Bo: Hi"], Some("Bo"), false),
        (&crowd, Some("Bo"), false),
    ] {
        let last = turns(&android(entries)).pop().unwrap();
        let ItemKind::ChatTurn(turn) = last.kind else { panic!("{entries:?}") };
        assert_eq!((turn.correspondent.as_deref(), turn.may_join), (correspondent, may_join));
    }
}

#[test]
fn the_bytes_behind_a_digest_are_pinned() {
    let export = android(&["Vi Tormar: So long", "Bo Lund: ok", "Bo Lund: ok", "Bo Lund: <A b>"]);
    let expected = [
        "to|BoLund|words|Solong|0|",
        "from|BoLund|words|ok|0|",
        "from|BoLund|words|ok|1|",
        "from|BoLund|attachment||0|",
    ];
    let hash = |parts| {
        let bytes = format!("whatsapp|2025-03-14T09:05|{parts}").replace('|', "\0");
        blake3::hash(bytes.as_bytes()).to_string()
    };
    assert_eq!(digests(&turns(&export)), expected.map(hash));
}

#[test]
fn what_cannot_be_read_is_refused_for_a_named_reason() {
    for (export, reason) in [
        (&b"02/03/2025, 09:05 - Bo: Hi"[..], "--date-order"),
        (b"14/03/2025, 9:05 alasiri - Bo: Hi", "24-hour"),
        (b"14/03/2025, 09:05 - S\xf8ren: Hi", "UTF-8"),
        (b"31/02/2025, 09:05 - Bo: Hi\n14/03/2025, 09:05 - Bo: Hi", "its date"),
        (b"[2025-03-14 09:05:00] INFO: started", "not in a format"),
    ] {
        let damage = turns_in(export, "chat.txt", &options("Vi Tormar")).unwrap_err();
        assert!(damage.to_string().contains(reason), "{damage}");
    }
}

/// Writes a turn, which is so many minutes after the start of 14 March 2025, as one kind of phone.
fn line(phone: usize, minutes: u32, speaker: &str, words: &str) -> String {
    let day = 14 + minutes / 1440;
    let hour = minutes / 60 % 24;
    let minute = minutes % 60;
    let short_hour = (hour + 11) % 12 + 1;
    let half = if hour < 12 { "AM" } else { "PM" };
    match phone {
        0 => format!("{day}/03/2025, {hour:02}:{minute:02} - {speaker}: {words}\n"),
        1 => format!(
            "[3/{day}/25, {short_hour}:{minute:02}:30\u{202f}{half}] {speaker}: {words}\r\n"
        ),
        _ => format!("{day}.3.2025 klo {hour}.{minute:02} - {speaker}: {words}\r"),
    }
}

#[test]
fn a_later_export_from_any_phone_repeats_the_digests_of_an_earlier_one() {
    let texts = ["ok", "Bring: rope\nand 2 oars", "At 10:30 - or so", "雨 🐝"];
    for seed in 0..100 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut said = vec![(0, "Vi Tormar", "Hi"), (0, "Bo", "Hi")];
        for _ in 0..20 {
            let minutes = said[said.len() - 1].0 + [0, 0, 1, 700][random.random_range(0..4)];
            let speaker = ["Vi Tormar", "Bo", "Søren Ås"][random.random_range(0..3)];
            said.push((minutes, speaker, texts[random.random_range(0..4)]));
        }
        let export = |phone, turns: &[(u32, &str, &str)]| -> String {
            turns.iter().map(|(at, speaker, words)| line(phone, *at, speaker, words)).collect()
        };
        let length = random.random_range(2..said.len());
        let earlier = turns(&export(random.random_range(0..3), &said[..length]));
        let later = format!("\u{feff}{}", export(random.random_range(0..3), &said));
        let mut later = later.encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
        assert!(is_export(&later));
        let in_tokyo = ReadOptions { timezone: Some("Asia/Tokyo".into()), ..options("Vi Tormar") };
        let all = turns_in(&later, "other.txt", &in_tokyo).unwrap();
        assert!(all.iter().map(|turn| &turn.body).eq(said.iter().map(|turn| turn.2)), "{seed}");
        assert!(digests(&all).iter().all_unique(), "{seed}");
        assert_eq!(digests(&all[..length]), digests(&earlier), "{seed}");
        assert!(all[0].at.unwrap().to_string().starts_with("2025-03-13T15:00"), "{seed}");
        assert_eq!(all[0].conversation, earlier[0].conversation);
        for _ in 0..20 {
            let index = random.random_range(0..later.len());
            later[index] = random.random();
        }
        let _ = turns_in(&later, "damaged.txt", &in_tokyo);
    }
}
