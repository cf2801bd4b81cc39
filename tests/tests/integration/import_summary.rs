//! Tests what an import says when it ends or is refused.

use kith_tests::{
    SPACE, id,
    letters::{letter, mbox},
    texts,
};
use serde_json::Value;

use crate::app;

const ME: &str = "me@example.org";

#[tokio::test]
async fn the_summary_names_only_those_who_joined_through_that_import() {
    let app = app().await;
    let to = |day, recipient| letter(day, ME, recipient, "", "See you soon.");
    app.file("spring.mbox", mbox(&[to(1, "Ana Ruiz <ana@one.example>")]));
    let later = [to(2, "Ana Ruiz <ana@one.example>"), to(3, "Ana Ruiz <ruiz@two.example>")];
    app.file("summer.mbox", mbox(&[&later[..], &[to(4, "Bo O'Neil <bo@two.example>")]].concat()));
    let spring = app.import("spring.mbox", &format!("--all --me {ME}"));
    let summer = app.import("summer.mbox", "--all");

    let joined =
        |import: &Value| texts(import["summary"]["people"].as_array().unwrap(), "display_name");
    assert_eq!(joined(&summer), ["Ana Ruiz", "Bo O'Neil"]);
    assert_eq!(summer["summary"]["possible_duplicates"], 1);
    assert_eq!(summer["summary"]["first_question"], "What do I know about Ana Ruiz?");
    let spring = app.owner.get(&format!("/people/imports/{}", id(&spring))).await.ok();
    assert_eq!(spring["summary"]["joined"], 1);
    assert_eq!(app.import("summer.mbox", "--all")["summary"]["joined"], 0);

    let list = app.run(&format!("import list --space {SPACE}")).ok();
    let date = &spring["recorded_at"].as_str().unwrap()[..10];
    assert!(list.contains(&format!("{}  {date}  spring.mbox\n", id(&spring))), "{list}");
}

#[tokio::test]
async fn a_refusal_under_json_is_one_json_value_on_standard_output() {
    let app = app().await;
    let junk = app.file("junk.bin", [0, 1, 2, 3]);
    let mail = app.file("one.mbox", mbox(&[letter(1, ME, "ana@one.example", "", "Hello.")]));
    for (path, option, code) in
        [(&junk, "--all", "unreadable_input"), (&mail, "--since=yesterday", "invalid_request")]
    {
        let arguments = ["import", path.to_str().unwrap(), option, "--space", SPACE, "--json"];
        let output = app.command(&arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(reply["error"]["code"], code, "{reply}");
    }
}
