//! Tests search and the passages of briefs, by words alone, with no embedding model.

mod briefs;

use kith_domain::Scope;
use kith_service::NewToken;
use kith_tests::{
    App, Client, SPACE, id, items,
    letters::{ME, letter, mbox},
    message, texts,
};
use serde_json::{Value, json};

use crate::app;

/// The texts of the passages that a search finds, the best first.
pub async fn found(client: &Client, text: &str) -> Vec<String> {
    passages(client, json!({ "text": text })).await
}

async fn passages(client: &Client, mut search: Value) -> Vec<String> {
    search["kinds"] = json!(["passage"]);
    texts(items(&client.ask("/search?ceiling=restricted", search).await.ok()), "text")
}

/// The text of the brief for a task.
pub async fn brief_text(client: &Client, task: &str) -> String {
    client.brief(task, "").await["text"].as_str().unwrap().to_owned()
}

/// Sends a conversation whose turns are a minute apart. Each turn is a speaker and a text, and an
/// empty speaker is the owner.
pub async fn converse(client: &Client, date: &str, turns: &[[&str; 2]]) {
    for (minute, [speaker, text]) in turns.iter().enumerate() {
        let mut turn = message(date, date, text);
        turn["sent_at"] = format!("{date}T12:{minute:02}:00Z").into();
        match *speaker {
            "" => {}
            "assistant" => turn["role"] = "assistant".into(),
            name => {
                turn["role"] = "other".into();
                turn["author"] = name.into();
            }
        }
        client.post("/messages", turn).await.ok();
    }
}

/// An app with one message from the owner for each entry, on consecutive days from 1 March 2024.
async fn diary(entries: &[&str]) -> App {
    let app = app().await;
    for (day, text) in entries.iter().enumerate() {
        app.owner.tell(&format!("2024-03-{:02}", day + 1), text).await;
    }
    app
}

#[tokio::test]
async fn words_are_found_in_any_form_script_or_part_of_a_code() {
    let long = format!(
        "{}The ferry leaves from Skerrow pier.",
        "The path was muddy and slow. ".repeat(300)
    );
    let app = diary(&[
        "I bought two kayaks.",
        "The baby is allergic to kiwi.",
        "明天去北京开会。",
        "Order KV-58213-B is the bookshelf.",
        "Order KV-58231-B is the lamp.",
        "Write to Jo.Roe@example.org about the lease.",
        "Call the plumber on +1 (415) 555-0134.",
        &long,
    ])
    .await;
    for (question, expected) in [
        ("Did I buy a kayak?", "kayaks"),
        ("allergies", "kiwi"),
        ("谁去北京", "北京"),
        ("58213", "bookshelf"),
        ("What is in order kv58213b?", "bookshelf"),
        ("jo.roe@example.org", "lease"),
        ("4155550134", "plumber"),
        ("Where does the ferry leave from?", "Skerrow"),
        ("kayak* AND (\"x\" | !'); -- % \u{0}", "kayaks"),
    ] {
        let passages = found(&app.owner, question).await;
        assert!(passages.len() == 1 && passages[0].contains(expected), "{question}: {passages:?}");
    }
    let filler = ('a'..='j')
        .flat_map(|a| ('a'..='j').map(move |b| format!("a{a}{b}q ")))
        .collect::<String>();
    assert_eq!(found(&app.owner, &format!("{filler} kayaks")).await, ["I bought two kayaks."]);
    assert!(
        brief_text(&app.owner, "What is my blood group?")
            .await
            .contains("Nothing that is remembered")
    );
}

#[tokio::test]
async fn a_hit_cites_its_exact_words_and_the_command_marks_them() {
    let app = diary(&["It rained. \u{1b}[31m Zoë's café sells kayaks."]).await;
    let hit = app.owner.search("kayak", "").await["items"][0].take();
    let source = app.owner.get(&format!("/sources/{}", id(&hit))).await.ok();
    let span = |part: &Value| {
        part["start"].as_u64().unwrap() as usize..part["end"].as_u64().unwrap() as usize
    };
    assert_eq!(source["text"].as_str().unwrap()[span(&hit["evidence"][0])], hit["text"]);
    assert_eq!(&hit["text"].as_str().unwrap()[span(&hit["highlights"][0])], "kayaks");
    assert_eq!([&hit["kind"], &hit["role"]], ["passage", "owner"]);

    assert!(!app.run("search kayak").ok().contains('\u{1b}'));
    let coloured = app.command(&["search", "kayak"]).env("CLICOLOR_FORCE", "1").output().unwrap();
    let coloured = String::from_utf8(coloured.stdout).unwrap();
    assert!(
        coloured.contains("mkayaks\u{1b}[0m") && !coloured.contains("\u{1b}[31m"),
        "{coloured}"
    );
}

#[tokio::test]
async fn pages_give_each_hit_once_and_filters_narrow_them() {
    let entries: Vec<String> =
        (0..7).map(|number| format!("Kayak trip number {number}.")).collect();
    let app = diary(&entries.iter().map(String::as_str).collect::<Vec<_>>()).await;
    let ana = app.owner.person("Ana").await;
    app.owner.fact(&ana, "Owns a kayak").await;
    app.owner.meeting(&[&ana], "2024-05-01", "Kayak lesson").await;
    let mut search = json!({ "text": "kayak", "limit": 4 });
    let mut paged = Vec::new();
    loop {
        let page = app.owner.ask("/search?ceiling=restricted", search.clone()).await.ok();
        paged.extend(texts(items(&page), "id"));
        app.owner.tell("2024-06-01", "Kayak.").await;
        search["cursor"] = page["next_cursor"].clone();
        if search["cursor"].is_null() {
            break;
        }
    }
    assert_eq!(
        (paged.len(), std::collections::HashSet::<&String>::from_iter(&paged).len()),
        (9, 9)
    );
    for (filter, expected) in [
        (json!({ "kinds": ["assertion"] }), vec!["Owns a kayak"]),
        (json!({ "person_ids": [ana], "until": "2024-06-01" }), vec!["Kayak lesson"]),
        (json!({ "since": "2024-03-02", "until": "2024-03-04" }), vec![&*entries[2], &*entries[1]]),
    ] {
        let mut search = filter.clone();
        search["text"] = "kayak".into();
        assert_eq!(
            texts(items(&app.owner.ask("/search?ceiling=restricted", search).await.ok()), "text"),
            expected,
            "{filter}"
        );
    }
    for (search, field) in [
        (json!({ "text": " " }), "text"),
        (json!({ "text": "a", "since": "soon" }), "since"),
        (json!({ "text": "a", "limit": 0 }), "limit"),
        (json!({ "text": "a", "cursor": "b" }), "cursor"),
    ] {
        app.owner.ask("/search?ceiling=restricted", search).await.refused(400, field);
    }
}

#[tokio::test]
async fn a_question_is_answered_by_its_speaker_its_day_and_the_turn_after_it() {
    let app = app().await;
    app.owner.patch("/owner", json!({ "names": ["Vi Tormar"] })).await.ok();
    converse(
        &app.owner,
        "2024-03-01",
        &[
            ["Bo", "Vi, I took up pottery."],
            ["", "Thanks, Bo!"],
            ["assistant", "Pottery is calming."],
        ],
    )
    .await;
    converse(
        &app.owner,
        "2024-04-01",
        &[
            ["", "I took up pottery, Bo."],
            ["Bo", "Where is your studio?"],
            ["", "Behind the old tannery."],
        ],
    )
    .await;
    for (question, first) in
        [("Vi's pottery", "I took up pottery, Bo."), ("Bo's pottery", "Vi, I took up pottery.")]
    {
        assert_eq!(found(&app.owner, question).await[0], first, "{question}");
    }
    let pottery = brief_text(&app.owner, "pottery").await;
    assert!(pottery.contains("assistant: \"Pottery") && !pottery.contains("Thanks"), "{pottery}");
    assert_eq!(found(&app.owner, "pottery").await[2], "Pottery is calming.");
    let exchange = app.owner.brief("Where is the studio?", "").await;
    let line = &texts(items(&exchange), "text")[0];
    assert!(
        line.contains("Bo: \"Where is your studio?\"")
            && line.contains("owner: \"Behind the old tannery.\""),
        "{line}"
    );
    let day = brief_text(&app.owner, "What did I tell you on 1 April?").await;
    assert!(day.contains("tannery") && !day.contains("calming"), "{day}");
}

#[tokio::test]
async fn a_person_is_found_through_roles_and_merges_and_never_a_namesake() {
    let app = app().await;
    let twins = [app.owner.person("Alex Ng").await, app.owner.person("Alex Roy").await];
    let sandy = app.owner.person("Sandy").await;
    for (person, text) in [
        (&twins[0], "Alex broke an oar."),
        (&twins[1], "Alex lost an oar."),
        (&sandy, "Sandy carved an oar."),
    ] {
        let mut source = message("chat", "2024-01-01", text);
        source["mentions"] = json!([{ "quote": text.split(' ').next(), "person_id": person }]);
        app.owner.post("/sources", source).await.ok();
    }
    app.owner
        .operate(json!({ "operation": "merge", "source_id": sandy, "target_id": twins[0] }))
        .await;
    app.owner.post("/sources", message("chat", "2024-01-02", "Alex lost another oar.")).await.ok();
    let theirs = passages(&app.owner, json!({ "text": "oar", "person_ids": [twins[0]] })).await;
    assert!(theirs.len() == 2 && !theirs.concat().contains("lost"), "{theirs:?}");
    let brief = brief_text(&app.owner, "What did Alex Roy do to the oar?").await;
    assert!(brief.contains("lost") && !brief.contains("broke"), "{brief}");
    assert_eq!(app.owner.brief("What did Alex do to the oar?", "").await["items"], json!([]));

    let texts = r#"<smses><sms address="+12025550143" date="1741000000000" type="2" contact_name="Mum" /></smses>"#;
    app.file("texts.xml", texts);
    app.import("texts.xml", "--all");
    assert!(brief_text(&app.owner, "When did I last text my mother?").await.contains("2025-03-03"));
}

#[tokio::test]
async fn what_a_mails_author_wrote_comes_before_its_quoted_copies() {
    let app = app().await;
    let news = "The mooring at Skarvik is paid until June.";
    let reply = |day| {
        letter(
            day,
            ME,
            "bo@example.org",
            "Subject: Re: Boat\n",
            &format!("Noted {day}.\n\n> {news}"),
        )
    };
    app.file(
        "mail.mbox",
        mbox(&[
            letter(1, "Bo Roe <bo@example.org>", ME, "Subject: Boat\n", news),
            reply(2),
            reply(3),
        ]),
    );
    app.import("mail.mbox", "--all --me vi@example.org");
    let hits = app.owner.search("mooring", "").await;
    assert_eq!(
        [&hits["items"][0]["speaker"], &hits["items"][1]["borrowed"]],
        [&json!("Bo Roe"), &json!(true)]
    );
    let brief = brief_text(&app.owner, "How long is the mooring paid?").await;
    assert!(
        brief.matches("Skarvik").count() == 1
            && brief.contains("mail from Bo Roe on \"Boat\": \"The"),
        "{brief}"
    );
}

#[tokio::test]
async fn passages_need_the_right_to_read_sources() {
    let app = diary(&["My friend Bo loves kayaks.", "The kayak rack is rusty."]).await;
    let reader = app
        .client(SPACE, NewToken { scopes: vec![Scope::PeopleRead], ..NewToken::default() })
        .await;
    assert_eq!(texts(items(&reader.search("kayak", "").await), "kind"), ["assertion"]);
    assert!(!brief_text(&reader, "kayak rack").await.contains("rusty"));
    let only_passages = json!({ "text": "kayak", "kinds": ["passage"] });
    assert_eq!(reader.ask("/search?ceiling=restricted", only_passages).await.status, 403);
    let trace = app.owner.brief("kayak rack", "").await["trace_id"].take();
    let path = format!("/traces/{}", trace.as_str().unwrap());
    assert!(app.owner.get(&path).await.ok().to_string().contains("rusty"));
    assert!(!reader.get(&path).await.ok().to_string().contains("rusty"));
}

#[tokio::test]
async fn the_tools_search_and_page_through_memories() {
    let app = diary(&["The kayak rack is rusty."]).await;
    let ana = app.owner.person("Ana").await;
    for statement in ["Ana has allergies", "Ana is allergic to cats"] {
        app.owner.fact(&ana, statement).await;
    }
    let call =
        async |tool, arguments| app.owner.tool(tool, arguments).await["structuredContent"].take();
    assert_eq!(
        call("memory_search", json!({ "text": "rusty" })).await["items"][0]["kind"],
        "passage"
    );
    let first = call("memory_recall", json!({ "text": "allergy", "limit": 1 })).await;
    let second = call(
        "memory_recall",
        json!({ "text": "allergy", "limit": 1, "cursor": first["next_cursor"] }),
    )
    .await;
    let statements = [&first, &second].map(|page| texts(items(page), "statement").concat());
    assert_eq!(statements, ["Ana has allergies", "Ana is allergic to cats"]);
    assert_eq!([&first["truncated"], &second["truncated"]], [true, false]);
}
