//! Tests importing and exporting contacts as vCard and CSV.

use kith_service::NewToken;
use kith_tests::{App, Client, SPACE, id, items, person_ref, texts};
use serde_json::{Value, json};

use crate::app;

const FORMULA: &str = "=SUM(A1) Hale";

/// Adds Ines with her addresses, job, birthday and father, and someone whose name is a formula.
async fn fill_directory(owner: &Client) {
    let identifiers = json!([
        { "kind": "email", "value": "ines@post.example" },
        { "kind": "email", "value": "ines@former.example", "valid_from": "2010", "valid_to": "2020" },
        { "kind": "phone", "value": "+447700900100" },
    ]);
    let ines = json!({ "display_name": "Inès Falk", "identifiers": identifiers });
    let ines = id(&owner.post("/people", ines).await.ok());
    let father = owner.person("Bo Falk").await;
    owner.person(FORMULA).await;
    let note = json!({
        "said": "Inès Falk is a pilot at Norvik, and her birthday is 3 May.",
        "people": [{ "name": "Inès Falk", "person_id": ines, "birthday": "--05-03" }],
        "relationships": [{ "subject": ines, "predicate": "employment", "organization": "Norvik", "qualifier": "pilot" }],
    });
    owner.post("/notes", note).await.ok();
    let tie = json!({ "kind": "relationship", "subject": person_ref(&father), "predicate": "parent", "object": person_ref(&ines) });
    owner.post("/assertions", tie).await.ok();
}

async fn exported(client: &Client, query: &str) -> String {
    client.get(&format!("/people/export?{query}")).await.ok().as_str().unwrap().to_owned()
}

/// The lines of the directory's vCards, without the ids, which differ between spaces.
async fn cards_without_ids(client: &Client) -> Vec<String> {
    let text = exported(client, "format=vcard").await;
    text.lines().filter(|line| !line.starts_with("UID:")).map(str::to_owned).collect()
}

fn import_into(app: &App, space: &str, file: &std::path::Path) -> Value {
    app.run(&format!("import {} --space {space} --json", file.display())).json()
}

#[tokio::test]
async fn an_export_imports_again_to_the_same_people() {
    let app = app().await;
    fill_directory(&app.owner).await;
    let original = cards_without_ids(&app.owner).await;
    for format in ["vcard", "csv"] {
        let space = format!("personal:user:{format}");
        let other = app.client(&space, NewToken::default()).await;
        let file = app.folder.path().join(format);
        let out = file.display();
        app.run(&format!("people export --format {format} --out {out} --space {SPACE}")).ok();
        assert_eq!(import_into(&app, &space, &file)["imported"], 3);
        assert_eq!(cards_without_ids(&other).await, original, "{format}");
        assert_eq!(import_into(&app, &space, &file)["duplicates"], 3);
    }
}

#[tokio::test]
async fn an_export_has_what_an_address_book_has_fields_for_and_no_formula() {
    let app = app().await;
    fill_directory(&app.owner).await;
    let sheet = exported(&app.owner, "format=csv").await;
    let ines = r#""Inès Falk","Inès","Falk","","ines@post.example","'+447700900100","Norvik","pilot","'--05-03","parent","Bo Falk","#;
    assert!(sheet.contains(ines), "{sheet}");
    assert!(sheet.contains(r#""child","Inès Falk""#), "{sheet}");
    assert!(sheet.contains(&format!("\"'{FORMULA}\"")) && !sheet.contains("\"="), "{sheet}");
    let printed = app.run(&format!("people export --format csv --space {SPACE}")).ok();
    assert_eq!(
        printed.trim_matches(['\u{feff}', '\r', '\n']),
        sheet.trim_matches(['\u{feff}', '\r', '\n'])
    );
    app.owner.get("/people/export?format=xlsx").await.refused(400, "format");
}

#[tokio::test]
async fn a_cards_note_is_exported_and_other_facts_are_not() {
    let app = app().await;
    app.file("crew.csv", "Name;Email;Notes\nBo Falk;bo@post.example;Owns a red boat\n");
    app.import("crew.csv", "");
    app.owner.fact(&app.owner.person_called("Bo Falk").await, "Has asthma").await;
    let text = exported(&app.owner, "format=vcard").await;
    assert!(text.contains("NOTE:Owns a red boat") && !text.contains("asthma"), "{text}");
}

#[tokio::test]
async fn an_export_obeys_the_ceiling_and_both_clocks() {
    let app = app().await;
    fill_directory(&app.owner).await;
    let before = app.head().await.0;
    let hidden = json!({ "display_name": "Una Roos", "sensitivity": "restricted" });
    let hidden = id(&app.owner.post("/people", hidden).await.ok());
    let father = person_ref(&app.owner.person_called("Bo Falk").await);
    let tie = json!({ "kind": "relationship", "subject": father, "predicate": "partner", "object": person_ref(&hidden), "sensitivity": "restricted" });
    app.owner.post("/assertions", tie).await.ok();
    for (query, text, is_there) in [
        ("format=vcard", "X-ABRELATEDNAMES:Una Roos", true),
        ("ceiling=sensitive", "Una", false),
        ("ceiling=sensitive", "Bo Falk", true),
        (&format!("known_position={before}"), "Una", false),
        ("format=vcard", "ines@former.example", false),
        ("as_of=2015-01-01", "ines@former.example", true),
    ] {
        assert_eq!(exported(&app.owner, query).await.contains(text), is_there, "{query}: {text}");
    }
}

#[tokio::test]
async fn an_export_has_everyone_once_however_many_pages_they_fill() {
    let app = app().await;
    for number in 0..120 {
        app.owner.person(&format!("Guest {number}")).await;
    }
    let first = app.owner.get("/people").await.ok();
    let ids = texts(items(&first), "id");
    let merge = json!({ "operation": "merge", "source_id": ids[0], "target_id": ids[1] });
    app.owner.operate(merge).await;
    assert_eq!(exported(&app.owner, "format=vcard").await.matches("BEGIN:VCARD").count(), 119);
}

#[tokio::test]
async fn one_person_is_still_exported_as_json() {
    let app = app().await;
    let bo = app.owner.person("Bo Falk").await;
    let export = app.run(&format!("people export {bo} --space {SPACE}")).json();
    assert!(export.to_string().contains("Bo Falk"));
    assert_eq!(app.run(&format!("people export {bo} --format csv --space {SPACE}")).code, 2);
}
