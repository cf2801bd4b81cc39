//! Checks that forgetting a person erases what is certainly about them, offers what may be, and
//! leaves what is about others.

use kith_tests::{
    App, SPACE, id,
    letters::{ME, letter, mbox},
    message, texts,
};
use serde_json::{Value, json};

use crate::{app, search::found};

/// Previews forgetting a person, with `choices` such as `with_sources`.
async fn preview(app: &App, person: &str, mut choices: Value) -> Value {
    choices["phase"] = "preview".into();
    app.owner.post(&format!("/people/{person}/forget"), choices).await.ok()
}

/// Forgets a person, waits for the receipt, and verifies the log.
async fn forget(app: &App, person: &str, choices: Value) {
    let begun = app.owner.apply_erasure(&preview(app, person, choices).await).await.ok();
    app.owner.completed(&begun).await;
    app.assert_verified().await;
}

/// One field of each entry in a list of a preview's `surroundings`, sorted.
fn listed(preview: &Value, list: &str, field: &str) -> Vec<String> {
    let mut all = texts(preview["surroundings"][list].as_array().unwrap(), field);
    all.sort();
    all
}

/// Every item of a list, as one JSON text.
async fn stored(app: &App, path: &str) -> String {
    json!(app.owner.all(path).await).to_string()
}

#[tokio::test]
async fn a_files_or_a_folders_name_never_takes_its_contents_and_can_be_blanked() {
    for blank_labels in [false, true] {
        let app = app().await;
        let to_ben = |day| {
            letter(
                day,
                ME,
                "Ben Roe <ben@example.org>",
                "X-Gmail-Labels: June trip\n",
                &format!("Ropes {day}."),
            )
        };
        let path = app.file(
            "Archive June 2025.mbox",
            mbox(&[letter(1, ME, "June <june@example.org>", "", "Hello."), to_ben(2), to_ben(3)]),
        );
        let flags = ["--all", "--me", "vi@example.org", "--account", "mail", "--space", SPACE];
        assert!(
            app.command(&["import", path.to_str().unwrap()])
                .args(flags)
                .output()
                .unwrap()
                .status
                .success()
        );
        let june = app.owner.person_called("June").await;
        let choices = json!({ "with_sources": true, "blank_labels": blank_labels });
        let labels =
            preview(&app, &june, choices.clone()).await["surroundings"]["labels"].to_string();
        assert!(
            labels.contains("Archive June 2025.mbox") && labels.contains("June trip"),
            "{labels}"
        );
        forget(&app, &june, choices).await;
        assert_eq!(
            [app.owner.all("/sources").await.len(), app.owner.all("/people/imports").await.len()],
            [2, 1]
        );
        let left = "SELECT count(*) FROM kith.event WHERE position(convert_to('June', 'UTF8') IN content) > 0";
        let left: i64 = sqlx::query_scalar(left).fetch_one(&mut app.admin().await).await.unwrap();
        assert_eq!(left == 0, blank_labels);
    }
}

#[tokio::test]
async fn a_bare_word_is_offered_with_its_sentence_and_goes_only_if_chosen() {
    let app = app().await;
    let send = async |conversation, text| {
        app.owner.post("/messages", message(conversation, "2024-03-01", text)).await.ok()
    };
    send("work", "My colleague Mark Ortiz works at Norvik.").await;
    let boxes = send("home", "It rained. Mark the boxes that go to the attic.").await;
    let currency = send("history", "Mark is the old German currency.").await;
    send("kiln", "Ask @mortiz77 about the kiln.").await;
    let mark = app.owner.person_called("Mark Ortiz").await;
    app.owner
        .change(&mark, json!({ "add_identifier": { "kind": "handle", "value": "mortiz77" } }))
        .await
        .ok();
    let ana = app.owner.person("Ana").await;
    app.owner.meeting(&[&ana], "2024-03-02", "Mark is getting a divorce").await;
    let first = preview(&app, &mark, json!({ "with_sources": true })).await;
    assert_eq!(
        listed(&first, "offered", "text"),
        [
            "Mark is getting a divorce",
            "Mark is the old German currency.",
            "Mark the boxes that go to the attic."
        ]
    );
    let shown = app.run(&format!("people forget {mark} --with-sources --space {SPACE}")).ok();
    assert!(shown.contains("--also ID") && shown.contains("Mark the boxes"), "{shown}");
    let unoffered = json!({ "phase": "preview", "also": [ana] });
    app.owner.post(&format!("/people/{mark}/forget"), unoffered).await.refused(400, "also");

    let mut also = listed(&first, "offered", "id");
    also.retain(|offer| *offer != boxes["source_id"] && *offer != currency["source_id"]);
    forget(&app, &mark, json!({ "with_sources": true, "also": also })).await;
    let sources = stored(&app, "/sources").await;
    assert!(!["Ortiz", "kiln", "divorce"].iter().any(|gone| sources.contains(gone)), "{sources}");
    assert_eq!(found(&app.owner, "attic").await.len(), 1);
    let history = app.owner.all(&format!("/people/{ana}/history")).await;
    assert_eq!((history.len(), &history[0]["summary"]), (1, &Value::Null));
}

#[tokio::test]
async fn a_plain_forget_offers_other_peoples_facts_and_the_messages() {
    let app = app().await;
    app.owner.tell("2024-03-01", "My friend Zelda Quarrington sings.").await;
    let zelda = app.owner.person_called("Zelda Quarrington").await;
    app.owner.fact(&app.owner.person("Ana").await, "Shares a flat with Zelda Quarrington").await;
    let first = preview(&app, &zelda, json!({})).await;
    assert_eq!(listed(&first, "offered", "kind"), ["assertion", "source"]);
    forget(&app, &zelda, json!({ "also": listed(&first, "offered", "id") })).await;
    assert!(!(stored(&app, "/sources").await + &stored(&app, "/memories").await).contains("Zelda"));
}

#[tokio::test]
async fn someone_whose_only_mail_was_shared_stays_unless_the_owner_chooses_otherwise() {
    for (with_companions, left) in [(false, &["Bo Roe", "Cy Lee"][..]), (true, &["Cy Lee"])] {
        let app = app().await;
        let all = "Ida Berg <ida@example.org>, Bo Roe <bo@example.org>, Cy Lee <cy@example.org>";
        app.file(
            "mail.mbox",
            mbox(&[
                letter(1, ME, all, "", "Party."),
                letter(2, ME, "Cy Lee <cy@example.org>", "", "Ropes."),
            ]),
        );
        app.import("mail.mbox", "--all --me vi@example.org");
        let ida = app.owner.person_called("Ida Berg").await;
        let first = preview(&app, &ida, json!({ "with_sources": true })).await;
        assert_eq!(
            [
                listed(&first, "affected", "display_name"),
                listed(&first, "companions", "display_name")
            ],
            [vec!["Bo Roe", "Cy Lee"], vec!["Bo Roe"]]
        );
        forget(&app, &ida, json!({ "with_sources": true, "with_companions": with_companions }))
            .await;
        assert_eq!(app.owner.list("/people", "display_name").await, left);
    }
}

#[tokio::test]
async fn a_message_stays_while_any_import_that_found_it_stands() {
    let app = app().await;
    let letters = [1, 2, 3]
        .map(|day| letter(day, ME, "Bo Roe <bo@example.org>", "", &format!("Ropes {day}.")));
    let mut imports = Vec::new();
    for some in [&letters[..2], &letters[1..]] {
        app.file("mail.mbox", mbox(some));
        imports.push(id(&app.import("mail.mbox", "--all --me vi@example.org")));
    }
    for (import, sources, people) in [(&imports[0], 2, 1), (&imports[1], 0, 0)] {
        app.owner.erase("import", import, false).await;
        assert_eq!(
            [app.owner.all("/sources").await.len(), app.owner.all("/people").await.len()],
            [sources, people]
        );
    }
}

#[tokio::test]
async fn a_split_by_address_moves_its_mail_whatever_name_the_headers_show() {
    let app = app().await;
    let emails = ["sam@example.org", "sam@example.net"]
        .map(|value| json!({ "kind": "email", "value": value }));
    let sam = app
        .owner
        .post("/people", json!({ "display_name": "Sam Roe", "identifiers": emails }))
        .await
        .ok();
    let from_other = |day| {
        letter(
            day,
            "Sam Roe <sam@example.net>",
            ME,
            "",
            &format!("I will send you the contract by Friday. Note {day}."),
        )
    };
    app.file(
        "mail.mbox",
        mbox(&[letter(1, ME, "Sam Roe <sam@example.org>", "", "Hello."), from_other(2)]),
    );
    app.import("mail.mbox", "--all --me vi@example.org");
    let identifiers = sam["identifiers"].as_array().unwrap();
    let address = identifiers.iter().find(|held| held["value"] == "sam@example.net").unwrap();
    let split = json!({ "operation": "split", "source_id": id(&sam), "selected_ids": [id(address)], "display_name": "Pat Quill" });
    app.owner.operate(split).await;
    app.file("mail.mbox", mbox(&[from_other(3)]));
    app.import("mail.mbox", "--all --me vi@example.org");
    let pat = app.owner.person_called("Pat Quill").await;
    let count = async |person: &str, list: &str| {
        app.owner.all(&format!("/people/{person}/{list}")).await.len()
    };
    assert_eq!([count(&pat, "history").await, count(&pat, "commitments").await], [2, 1]);
    assert_eq!([count(&id(&sam), "history").await, count(&id(&sam), "commitments").await], [1, 0]);
    assert!(app.owner.all("/mentions?outcome=ambiguous").await.is_empty());
}

#[tokio::test]
async fn a_source_masks_the_words_of_a_raised_claim_and_of_a_raised_person() {
    let app = app().await;
    let told = app
        .owner
        .tell(
            "2024-03-01",
            "My friend Bo is allergic to walnuts. My aunt Ines sails. The boiler is noisy.",
        )
        .await;
    let noted = json!({ "said": "Cy rows and has lupus.", "facts": [{ "about": "Cy", "statement": "Rows" }, { "about": "Cy", "statement": "Has lupus" }] });
    app.owner.post("/notes", noted).await.ok();
    let raise = json!({ "operation": "correct", "replacement": { "sensitivity": "restricted" } });
    for claim in app.owner.all("/memories").await {
        if ["walnuts", "lupus"]
            .iter()
            .any(|word| claim["statement"].as_str().unwrap().contains(word))
        {
            app.owner.correct(&claim, raise.clone()).await.ok();
        }
    }
    app.owner
        .change(&app.owner.person_called("Ines").await, json!({ "sensitivity": "restricted" }))
        .await
        .ok();
    let mut read = String::new();
    for path in [
        "/sources".to_owned(),
        format!("/sources/{}", told["source_id"].as_str().unwrap()),
        "/memories".into(),
        "/replay".into(),
    ] {
        let request = app.owner.request(reqwest::Method::GET, &format!("{path}?ceiling=sensitive"));
        read += &app.owner.answer(request).await.ok().to_string();
    }
    assert!(read.contains("*** The boiler is noisy.") && read.contains("Rows"), "{read}");
    assert!(!["walnuts", "lupus", "Ines"].iter().any(|hidden| read.contains(hidden)), "{read}");
}

#[tokio::test]
async fn an_export_escapes_what_a_terminal_would_act_on() {
    let app = app().await;
    let ana = app.owner.person("Ana").await;
    let statement = "Likes \u{9b}31m tea \u{202e}";
    app.owner.fact(&ana, statement).await;
    let printed = app.run("people export Ana").ok();
    assert!(!printed.contains(['\u{9b}', '\u{202e}']), "{printed}");
    assert!(serde_json::from_str::<Value>(&printed).unwrap().to_string().contains(statement));
}

#[tokio::test]
async fn new_messages_are_accepted_during_cleanup_and_an_erased_one_is_not() {
    let app = app().await;
    let words = "My friend Zelda Quarrington sings.";
    app.owner.tell("2024-03-01", words).await;
    let zelda = app.owner.person_called("Zelda Quarrington").await;
    app.pause_cleanup().await;
    let first = preview(&app, &zelda, json!({ "with_sources": true })).await;
    let begun = app.owner.apply_erasure(&first).await.ok();
    app.owner.tell("2024-03-01", "My aunt Ines sails.").await;
    assert_eq!(app.owner.list("/people", "display_name").await, ["Ines"]);
    assert_eq!(app.owner.list("/erasures", "state").await, ["cleanup_pending"]);
    let again = app.owner.post("/messages", message("other", "2024-03-01", words)).await;
    assert!(!again.is_ok(), "{again:?}");
    app.resume_cleanup().await;
    app.kith.erasure.clean_up(app.space_id(SPACE).await).await.unwrap();
    app.owner.completed(&begun).await;
    assert_eq!(app.owner.list("/sources", "text").await, ["My aunt Ines sails."]);
    app.assert_verified().await;
}

#[tokio::test]
async fn uploads_whose_imports_were_refused_block_no_other() {
    let app = app().await;
    for _ in 0..=kith_domain::limits::UPLOADS {
        let upload =
            app.owner.upload(mbox(&[letter(1, ME, "ben@example.org", "", "Hello.")])).await;
        let request = json!({ "upload_id": upload, "me": ["nope"] });
        assert_eq!(app.owner.post("/people/imports", request).await.status, 400);
    }
}

#[tokio::test]
async fn a_refused_upload_is_deleted_at_once() {
    let app = app().await;
    for _ in 0..=kith_domain::limits::UPLOADS {
        let upload = app.owner.upload("\u{1}\u{2} This is no mailbox.").await;
        let request = json!({ "upload_id": upload, "account": "mail" });
        app.owner.post("/people/imports", request).await.refused(400, "upload_id");
    }
}
