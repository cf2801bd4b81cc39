//! Tests the agenda, listing people by their relationships and employers, and introductions.

use kith_tests::{
    App, items,
    letters::{ME, letter, mbox},
    texts,
};
use serde_json::{Value, json};

use crate::{
    app,
    notes::{job, note, tie},
};

async fn agenda(app: &App, query: &str) -> Value {
    app.owner.get(&format!("/agenda?{query}")).await.ok()
}

/// The display names in one of the agenda's lists.
fn names(entries: &Value) -> Vec<&str> {
    entries
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["person"]["display_name"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn birthdays_cross_the_year_keep_the_leap_day_and_follow_the_owners_zone() {
    let app = app().await;
    let before = app.head().await;
    let people = [("Ana", "1990-01-02"), ("Bo", "--12-30"), ("Cy", "--02-29"), ("Di", "1990-12")];
    let people = people.map(|(name, birthday)| json!({ "name": name, "birthday": birthday }));
    note(&app.owner, json!({ "said": "Birthdays.", "said_at": "2020-01-01", "people": people }))
        .await;
    let new_year = agenda(&app, "as_of=2024-12-30T20:00:00Z").await;
    assert_eq!(names(&new_year["birthdays"]), ["Bo", "Ana"]);
    assert_eq!(
        [&new_year["birthdays"][1]["date"], &new_year["birthdays"][1]["age"]],
        [&json!("2025-01-02"), &json!(35)]
    );
    for (as_of, date) in [("2025-02-20", "2025-02-28"), ("2024-02-20", "2024-02-29")] {
        assert_eq!(
            texts(
                agenda(&app, &format!("as_of={as_of}")).await["birthdays"].as_array().unwrap(),
                "date"
            ),
            [date]
        );
    }
    assert!(
        names(
            &agenda(&app, &format!("as_of=2024-12-30&known_position={before}")).await["birthdays"]
        )
        .is_empty()
    );
    app.owner.patch("/owner", json!({ "timezone": "Asia/Tokyo" })).await.ok();
    assert_eq!(names(&agenda(&app, "as_of=2024-12-30T20:00:00Z").await["birthdays"]), ["Ana"]);
    assert!(app.run("agenda --as-of 2024-12-31").ok().contains("2025-01-02  Ana turns 35"));
    app.owner.get("/agenda?days=367").await.refused(400, "days");
}

#[tokio::test]
async fn promises_are_overdue_then_due_then_undated_in_both_directions() {
    let app = app().await;
    let owed = |debtor, beneficiary, description, due: Option<&str>| json!({ "debtor": debtor, "beneficiary": beneficiary, "description": description, "due": due });
    let commitments = [
        owed("me", "Bo", "undated", None),
        owed("Bo", "me", "soon", Some("2024-06-15")),
        owed("me", "Bo", "overdue", Some("2024-05-01")),
        owed("me", "Bo", "far off", Some("2024-06-16")),
        owed("Bo", "Cy", "between others", Some("2024-06-02")),
    ];
    let made = note(
        &app.owner,
        json!({ "said": "Promises.", "said_at": "2024-04-01", "commitments": commitments }),
    )
    .await;
    let kept = json!({ "commitment_id": made["formed"][2]["id"], "state": "completed" });
    note(&app.owner, json!({ "said": "Done.", "said_at": "2024-07-01", "commitments": [kept] }))
        .await;
    for (as_of, expected) in [
        ("2024-03-01", &[][..]),
        ("2024-06-01", &["overdue", "soon", "undated"]),
        ("2024-07-02", &["soon", "far off", "undated"]),
    ] {
        let listed = agenda(&app, &format!("as_of={as_of}")).await;
        assert_eq!(
            texts(listed["commitments"].as_array().unwrap(), "description"),
            expected,
            "{as_of}"
        );
    }
}

#[tokio::test]
async fn lapsed_contact_favours_the_pinned_the_tied_and_the_frequent_over_one_off_correspondents() {
    let app = app().await;
    let one_offs = (1..=25)
        .map(|day| letter(day, ME, &format!("p{day}@example.org"), "", &format!("Hello {day}.")));
    let frequent = (1..=6)
        .map(|day| letter(day, ME, "Fay Often <fay@example.org>", "", &format!("Again {day}.")));
    app.file("mail.mbox", mbox(&one_offs.chain(frequent).collect::<Vec<_>>()));
    app.import("mail.mbox", "--all --me vi@example.org");
    let met = json!({ "with": ["Plain", "Tied", "Pinned", "Seen"], "occurred_at": "2020-01-05" });
    note(&app.owner, json!({ "said": "Then.", "relationships": [tie("Tied", "friend", "me")], "interactions": [met, { "with": ["Seen"] }] })).await;
    app.owner
        .change(&app.owner.person_called("Pinned").await, json!({ "pinned": true }))
        .await
        .ok();
    let lapsed = agenda(&app, "").await["lapsed"].take();
    assert_eq!(names(&lapsed), ["Pinned", "Tied", "Fay Often", "Plain"]);
    assert_eq!(lapsed[0]["last_contact"], "2020-01-05");
    assert!(names(&agenda(&app, "as_of=2020-03-01").await["lapsed"]).is_empty());
    assert!(
        names(&agenda(&app, "as_of=2020-03-01&lapsed_days=30").await["lapsed"]).contains(&"Seen")
    );
}

/// An app with a few people who are linked to the owner, to each other and to two organizations.
async fn app_with_network() -> App {
    let app = app().await;
    let mut left = job("Old Hand", "Norvik Shipping");
    left["valid_to"] = "2022".into();
    let mut sister = tie("Maya", "sibling", "me");
    sister["qualifier"] = "sister".into();
    let mut brother = tie("Bo", "sibling", "me");
    brother["qualifier"] = "brother".into();
    let ties = [
        sister,
        brother,
        left,
        job("Maya", "Norvik Shipping"),
        job("Tove", "Norvik Shipping"),
        job("Zed", "Orrery"),
        tie("Bo", "spouse", "Tove"),
        tie("Old Hand", "friend", "me"),
    ];
    note(
        &app.owner,
        json!({ "said": "My circle.", "said_at": "2023-01-01", "relationships": ties }),
    )
    .await;
    app
}

#[tokio::test]
async fn people_are_listed_by_organization_and_by_a_role_in_plain_words() {
    let app = app_with_network().await;
    for (query, expected) in [
        ("organization=norvik", &["Maya", "Tove"][..]),
        ("organization=Norvik&include_inactive=true", &["Maya", "Old Hand", "Tove"]),
        ("organization=Norvik&relationship=sibling", &["Maya"]),
        ("organization=Nor", &[]),
        ("relationship=my%20sister", &["Maya"]),
        ("relationship=brothers", &["Bo"]),
    ] {
        assert_eq!(
            app.owner.list(&format!("/people?{query}"), "display_name").await,
            expected,
            "{query}"
        );
    }
    app.owner.get("/people?relationship=zzz").await.refused(400, "relationship");
    let reply =
        app.owner.tool("people_search", json!({ "text": "who do I know at Norvik?" })).await;
    assert_eq!(items(&reply["structuredContent"]).len(), 2, "{reply}");
    assert!(app.run("people list --organization Norvik --include-past").ok().contains("Old Hand"));
}

#[tokio::test]
async fn introductions_are_the_shortest_chains_of_visible_ties_that_hold() {
    let app = app_with_network().await;
    let lengths = async |to: &str| {
        let chains = app.owner.all(&format!("/introductions?to={to}&limit=1")).await;
        chains.iter().map(|chain| chain["path"].as_array().unwrap().len()).collect::<Vec<_>>()
    };
    assert_eq!(
        [lengths("Tove").await, lengths("Norvik").await, lengths("Zed").await],
        [vec![2, 3], vec![2, 3], vec![]]
    );
    let path = app.owner.all("/introductions?to=Tove").await.remove(0)["path"].take();
    assert_eq!(
        texts(path.as_array().unwrap(), "statement"),
        ["Bo is a sibling of the owner (brother)", "Bo is married to Tove"]
    );
    assert_eq!(path[1]["evidence"][0]["quote"], "My circle.");
    app.owner.get("/introductions?to=Nobody").await.refused(404, "to");
    assert!(app.run("people introductions Tove").ok().contains("In 2 steps"));

    app.owner
        .change(&app.owner.person_called("Bo").await, json!({ "sensitivity": "restricted" }))
        .await
        .ok();
    let request =
        app.owner.request(reqwest::Method::GET, "/introductions?to=Tove&ceiling=sensitive");
    let below = app.owner.answer(request).await.ok();
    assert!(items(&below).len() == 1 && !below.to_string().contains("\"Bo"), "{below}");
}
