//! Tests which passages a brief quotes, and how it keeps to its budget.

use kith_service::estimate_tokens;
use kith_tests::{
    items,
    letters::{ME, letter, mbox},
    message,
};
use serde_json::{Value, json};

use super::{brief_text, diary};
use crate::app;

#[tokio::test]
async fn a_day_is_the_one_on_the_senders_clock() {
    let app = app().await;
    let mut late = message("chat", "2024-04-21", "Netted the gooseberries.");
    late["sent_at"] = "2024-04-21T23:30:00-07:00".into();
    app.owner.post("/messages", late).await.ok();
    assert!(
        brief_text(&app.owner, "What did I say on 21 April 2024?")
            .await
            .contains("- 2024-04-21 owner")
    );
    assert!(
        !brief_text(&app.owner, "What did I say on 22 April 2024?").await.contains("gooseberries")
    );
}

#[tokio::test]
async fn a_brief_keeps_the_budget_that_it_is_given_and_says_when_it_left_something_out() {
    let entries: Vec<String> =
        (0..25).map(|number| format!("Kayak trip {number} went past the seals.")).collect();
    let app = diary(&entries.iter().map(String::as_str).collect::<Vec<_>>()).await;
    let ask = async |budget: Value| {
        let mut task = budget;
        task["text"] = "kayak trips".into();
        app.owner.ask("/context?ceiling=restricted", task).await
    };
    for (budget, count, truncated) in [
        (json!({}), 20, true),
        (json!({ "max_items": 3 }), 3, true),
        (json!({ "max_items": 30 }), 25, false),
    ] {
        let brief = ask(budget).await.ok();
        assert_eq!((items(&brief).len(), &brief["truncated"]), (count, &json!(truncated)));
    }
    for most in [100, 150, 400] {
        let brief = ask(json!({ "max_tokens": most })).await.ok();
        assert!(
            estimate_tokens(brief["text"].as_str().unwrap()) <= most && brief["truncated"] == true
        );
    }
    ask(json!({ "max_items": 0 })).await.refused(400, "max_items");
    ask(json!({ "max_tokens": 5 })).await.refused(400, "max_tokens");
}

#[tokio::test]
async fn an_allergy_outlasts_trivia_and_a_meeting_that_was_cut_is_not_denied() {
    let app = app().await;
    let ana = app.owner.person("Ana").await;
    app.owner.fact(&ana, "Ana is allergic to walnuts").await;
    app.owner.meeting(&[&ana], "2024-01-01", "Tea").await;
    for number in 0..45 {
        app.owner.fact(&ana, &format!("Ana liked restaurant {number}")).await;
    }
    let task = json!({ "text": "Pick a restaurant for Ana", "max_items": 3 });
    let brief = app.owner.ask("/context?ceiling=restricted", task).await.ok()["text"].to_string();
    assert!(brief.contains("walnuts") && !brief.contains("No interaction"), "{brief}");
}

#[tokio::test]
async fn passages_obey_both_clocks_and_say_what_became_of_their_claims() {
    let app = diary(&["I work at Norvik."]).await;
    let before = app.head().await;
    let then = brief_text(&app.owner, "Where do I work?").await;
    assert!(then.contains("\"I work at Norvik.\" ["), "{then}");
    app.owner.tell("2024-06-04", "I left Norvik in May.").await;
    let now = brief_text(&app.owner, "Norvik").await;
    assert!(
        now.contains("Norvik.\" (a claim in this is no longer so)") && now.contains("May.\" ["),
        "{now}"
    );
    for clocks in [format!("&known_position={before}"), "&as_of=2024-04-01".into()] {
        let earlier = app.owner.brief("Norvik", &clocks).await["text"].to_string();
        assert!(!earlier.contains("left") && !earlier.contains("no longer"), "{clocks}: {earlier}");
    }
}

#[tokio::test]
async fn diagnose_says_why_a_message_was_not_quoted() {
    let app = app().await;
    let tell = async |text: &str| {
        app.owner.tell("2024-03-01", text).await["source_id"].as_str().unwrap().to_owned()
    };
    let crowded = tell("The kayak is in the long shed by the orchard.").await;
    for number in 0..25 {
        app.owner.tell(&format!("2024-04-{:02}", number + 1), &format!("Kayak {number}.")).await;
    }
    let boiler = tell("The boiler is noisy.").await;
    let secret = tell("My password is hunter2.").await;
    let forgotten = tell("My aunt Ines sails.").await;
    app.owner.erase("person", &app.owner.person_called("Ines").await, false).await;
    for (message, rest, cause) in [
        (&boiler, "boiler", "shown"),
        (&boiler, "kayak", "no_match"),
        (&crowded, "kayak", "retrieval_budget"),
        (&boiler, "boiler --ceiling internal", "sensitivity_filter"),
        (&boiler, "boiler --as-of 2020-01-01", "after_cutoff"),
        (&secret, "password", "no_words"),
        (&forgotten, "sails", "withheld"),
        (&uuid::Uuid::from_u128(7).to_string(), "kayak", "not_stored"),
    ] {
        let found =
            app.run(&format!("people diagnose --json --message {message} --text {rest}")).json();
        assert_eq!(found["cause"], cause, "{rest}");
    }
}

#[tokio::test]
async fn an_amount_does_not_hide_the_topic_and_a_claim_is_not_quoted_again() {
    let app = diary(&[
        "The rent is 1,850 a month.",
        "The invoice came to $12,345.",
        "My friend Rosa sings.",
        "Rosa loves jazz.",
    ])
    .await;
    assert!(brief_text(&app.owner, "Is the rent over 12345 a year?").await.contains("1,850"));
    let brief = brief_text(&app.owner, "Does Rosa love jazz?").await;
    assert_eq!(brief.matches("loves jazz").count(), 1, "{brief}");
}

#[tokio::test]
async fn a_mail_that_other_words_pick_out_is_quoted_though_a_first_name_fits_several() {
    let app = app().await;
    let letters = [
        letter(1, ME, "Rob Walls <rw@example.org>", "", "Hello."),
        letter(2, ME, "Rob Cole <rc@example.org>", "", "Hello."),
        letter(
            3,
            "Rob Cole <rc@example.org>",
            ME,
            "Subject: Mooring\n",
            "The harbour wants a deposit.",
        ),
    ];
    app.file("mail.mbox", mbox(&letters));
    app.import("mail.mbox", "--all --me vi@example.org");
    assert!(
        !brief_text(&app.owner, "What did Rob say about the mooring?").await.contains("deposit")
    );
    let brief = brief_text(&app.owner, "What did Rob say the harbour wants for the mooring?").await;
    assert!(brief.contains("mail from Rob Cole") && brief.contains("deposit"), "{brief}");
}
