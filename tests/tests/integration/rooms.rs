//! Tests what a bot remembers in chat rooms, and what its operator can do with it.

use kith_tests::{Client, Reply, SPACE, id, items, texts};
use serde_json::{Value, json};

use crate::{agent, app};

/// The body for a turn of user 42 on Discord. The fields of `more` are added, or override.
fn turn(community: &str, channel: &str, more: Value) -> Value {
    let mut turn =
        json!({ "platform": "discord", "community": community, "channel": channel, "user": "42" });
    turn.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    turn
}

/// Asserts that a turn's request succeeded without revealing a log position, and returns its body.
#[track_caller]
fn turn_reply(reply: Reply) -> Value {
    assert!(reply.is_ok() && reply.position.is_none(), "{reply:?}");
    reply.body
}

/// The statements that a turn recalls.
async fn recalled(bot: &Client, turn: Value) -> Vec<String> {
    texts(items(&turn_reply(bot.ask("/rooms/recall", turn).await)), "statement")
}

#[tokio::test]
async fn the_turn_in_the_docs_recalls_what_it_proposed() {
    let app = app().await;
    let page = include_str!("../../../docs/clients/sharing.md");
    let blocks = page.split("```json\n").skip(1).map(|block| block.split("```").next().unwrap());
    let bodies: Vec<Value> = blocks.map(|json| serde_json::from_str(json).unwrap()).collect();
    let bot = agent(&app).await;
    turn_reply(bot.post("/rooms/facts", bodies[0].clone()).await);
    assert_eq!(recalled(&bot, bodies[1].clone()).await, ["Runs the Thursday game"]);
}

#[tokio::test]
async fn a_turn_gets_only_what_its_community_channel_and_user_may_hear() {
    let app = app().await;
    let bot = agent(&app).await;
    let propose = async |more| bot.post("/rooms/facts", turn("g1", "a", more)).await;
    let everywhere = turn_reply(
        propose(
            json!({ "statement": "everywhere", "audience": "community", "display_name": "Ana" }),
        )
        .await,
    );
    let here = turn_reply(propose(json!({ "statement": "here", "display_name": "Renamed" })).await);
    turn_reply(propose(json!({ "statement": "expired", "expires_at": "2020-01-01" })).await);
    let private =
        turn_reply(propose(json!({ "statement": "private", "audience": "operator" })).await);
    assert_eq!(private, json!({ "id": private["id"] }));

    for client in [&bot, &app.owner] {
        assert_eq!(recalled(client, turn("g1", "a", json!({}))).await, ["here", "everywhere"]);
    }
    assert_eq!(recalled(&bot, turn("g1", "b", json!({}))).await, ["everywhere"]);
    for elsewhere in [
        json!({ "community": "g2" }),
        json!({ "platform": "slack" }),
        json!({ "user": "43" }),
        json!({ "community": null }),
    ] {
        assert!(recalled(&bot, turn("g1", "a", elsewhere)).await.is_empty());
    }
    propose(json!({ "statement": "direct", "community": null })).await.refused(400, "community");
    propose(json!({ "statement": "kept", "text": "the transcript" })).await.refused(400, "text");
    bot.ask("/rooms/recall?known_position=1", turn("g1", "a", json!({})))
        .await
        .refused(400, "known_position");
    for hidden in [&here, &private] {
        let replacement = turn("g1", "b", json!({ "statement": "new", "replaces": hidden["id"] }));
        bot.post("/rooms/facts", replacement).await.refused(404, "replaces");
    }
    let newer = turn_reply(
        propose(json!({ "statement": "corrected", "replaces": everywhere["id"] })).await,
    );
    assert_eq!(
        (&newer["replaces"], recalled(&bot, turn("g1", "b", json!({}))).await),
        (&everywhere["id"], vec!["corrected".into()])
    );
    assert_eq!(
        turn_reply(bot.ask("/rooms/recall", turn("g1", "a", json!({ "limit": 1 }))).await)["truncated"],
        true
    );

    let in_other_community =
        turn("g2", "a", json!({ "statement": "other", "display_name": "Renamed" }));
    turn_reply(bot.post("/rooms/facts", in_other_community).await);
    app.kith.people.dedupe(app.space_id(SPACE).await).await.unwrap();
    assert_eq!(app.owner.list("/rooms/people", "display_name").await, ["Renamed"; 2]);
    app.owner.post("/rules", json!({ "category": "preference" })).await.ok();
    assert_eq!(
        propose(json!({ "statement": "likes tea", "kind": "preference" })).await.status,
        409
    );
}

#[tokio::test]
async fn the_operator_inspects_edits_exports_and_deletes() {
    let app = app().await;
    let bot = agent(&app).await;
    let fact = turn_reply(
        bot.post(
            "/rooms/facts",
            turn(
                "g1",
                "a",
                json!({ "statement": "qzx one", "message_id": "7", "display_name": "Qzx" }),
            ),
        )
        .await,
    );
    turn_reply(bot.post("/rooms/facts", turn("g1", "a", json!({ "statement": "qzx two" }))).await);
    let person =
        app.owner.list("/rooms/people?platform=discord&community=g1&user=42", "id").await.remove(0);
    let path = format!("/rooms/facts/{}", id(&fact));
    let edit = json!({ "expected_revision": 1, "statement": "qzx edited", "audience": "operator" });
    let before = app.run(&format!("rooms show {person} --json")).json();
    bot.patch(&path, edit.clone()).await.refused(404, "id");
    let edited = app.owner.patch(&path, edit).await.ok();
    assert_eq!(
        [&edited["id"], &edited["provenance"]],
        [&fact["id"], &before["facts"][1]["provenance"]]
    );
    assert_eq!(recalled(&bot, turn("g1", "a", json!({}))).await, ["qzx two"]);

    app.owner.erase("room_fact", &id(&fact), false).await;
    assert_eq!(
        app.run(&format!("rooms show {person} --json")).json()["facts"].as_array().unwrap().len(),
        1
    );
    assert_eq!(
        app.owner.erase("room_person", &person, false).await["counts"],
        json!({ "room_facts": 1, "room_people": 1 })
    );
    let left = "SELECT count(*) FROM kith.event WHERE encode(content, 'escape') ILIKE '%qzx%'";
    assert_eq!(
        sqlx::query_scalar::<_, i64>(left).fetch_one(&mut app.admin().await).await.unwrap(),
        0
    );
    assert!(bot.all("/erasures").await.is_empty());
    app.assert_verified().await;
}
