//! Tests planning and applying a change to a space's policy.

use kith_tests::{App, Run, SPACE, id, mail, person_ref, texts};
use serde_json::{Value, json};

use crate::{agent, app};

/// Runs `kith policy VERB` on a file with this TOML.
fn run(app: &App, verb: &str, toml: &str) -> Run {
    let file = app.folder.path().join("policy.toml");
    std::fs::write(&file, toml).unwrap();
    app.run(&format!("policy {verb} {} --json", file.display()))
}

/// One field of each entry in a list of the first space's plan.
fn listed(report: &Value, list: &str, field: &str) -> Vec<String> {
    texts(report["spaces"][0]["plan"][list].as_array().unwrap(), field)
}

#[tokio::test]
async fn an_upgrade_changes_the_present_as_planned_and_leaves_the_past_and_the_owners_word() {
    let app = app().await;
    let client = &app.owner;
    let mut people = Vec::new();
    for address in ["rota@example.org", "rota@example.net", "rota@example.com", "press@example.org"]
    {
        people.push(client.post("/sources", mail("owner", "", address, "2024-01-01")).await.ok()["mentions"][0]["person_id"].clone());
    }
    client.fact(people[1].as_str().unwrap(), "The owner knows this one").await;
    client.erase("person", people[2].as_str().unwrap(), false).await;
    let last_week =
        kith_domain::Instant(app.events().await[0].envelope.recorded_at.0 - 7 * 86_400_000_000)
            .to_string();
    let claim = json!({ "kind": "fact", "subject": person_ref(&client.person("Ana").await), "statement": "Is in Oslo", "evidence_at": last_week });
    let claim =
        format!("/assertions/{}", id(&agent(&app).await.post("/assertions", claim).await.ok()));
    let head = app.head().await;
    let former = app.run("policy show").ok();
    let replay = || app.run(&format!("replay --position {head} --json")).ok();
    let present = async || {
        (
            client.list("/people", "display_name").await,
            client.get(&claim).await.ok()["freshness"].clone(),
        )
    };
    let past = replay();
    let before = present().await;
    assert_eq!(run(&app, "plan", &former).json()["spaces"][0]["plan"]["changed"], false);

    let new = former.replace("\"press\"", "\"Rota\"").replace("fact = 30", "fact = 3");
    let plan = run(&app, "plan", &new).json();
    assert_eq!(
        ["admitted", "dismissed", "stale"].map(|list| listed(&plan, list, "text").concat()),
        ["press", "rota", "Is in Oslo"]
    );
    assert_eq!(listed(&plan, "mentions", "quote"), ["rota@example.org", "press@example.org"]);
    assert_eq!(app.head().await, head);

    let applied = run(&app, "apply --all-spaces", &new).json();
    assert_eq!(
        (&applied["spaces"], &applied["rebuilt"]["differing_tables"]),
        (&plan["spaces"], &json!([]))
    );
    assert_eq!(
        present().await,
        (["Ana", "press", "rota"].map(String::from).to_vec(), json!("last_known"))
    );
    assert_eq!(json!(client.list("/people?text=rota", "id").await), json!([people[1]]));
    assert_eq!(replay(), past);

    run(&app, &format!("apply --space {SPACE}"), &former).ok();
    assert_eq!((present().await, replay()), (before, past));
    app.assert_verified().await;
}

#[tokio::test]
async fn a_bad_policy_names_its_line_and_changes_nothing() {
    let app = app().await;
    let head = app.head().await;
    for (toml, line) in [
        ("# mine\ncolour = 1\n", 2),
        ("[freshness]\nfact = 7\nfcat = 7\n", 3),
        ("[freshness]\n\nfact = -1\n", 3),
        ("[freshness]\nfact = \"soon\"\n", 2),
        ("resolver_version = 9\n", 1),
        ("role_mailboxes = [\n  \"info\",\n  \"\",\n]\n", 3),
        ("\n\n[freshness\n", 3),
    ] {
        let refused = run(&app, &format!("apply --space {SPACE}"), toml);
        assert!(
            refused.code == 1 && refused.stderr.contains(&format!("line {line}:")),
            "{toml}: {refused:?}"
        );
    }
    assert_eq!((run(&app, "apply", "").code, app.head().await), (2, head));
}

#[tokio::test]
async fn an_edited_person_outlasts_a_policy_and_a_dismissed_one_can_be_forgotten() {
    let app = app().await;
    let admit = async |address| {
        let sent = app.owner.post("/sources", mail("owner", "", address, "2024-01-01")).await.ok();
        sent["mentions"][0]["person_id"].as_str().unwrap().to_owned()
    };
    let edited = admit("rota@example.org").await;
    let dismissed = admit("rota@example.net").await;
    app.owner.change(&edited, json!({ "sensitivity": "restricted" })).await.ok();
    run(&app, &format!("apply --space {SPACE}"), "role_mailboxes = [\"rota\"]").ok();
    assert_eq!(app.owner.list("/people", "id").await, [edited]);
    app.owner.erase("person", &dismissed, false).await;
    assert!(app.owner.all("/mentions").await.is_empty());
}
