//! Tests sharing between spaces: grants, promotions, and the matters of an organization.

use kith_domain::ActorKind;
use kith_service::NewToken;
use kith_tests::{App, Client, Reply, SPACE, id, items, texts};
use serde_json::{Value, json};

use crate::{agent, app};

const FIRM: &str = "org:tenant:firm";

async fn propose(client: &Client, memory: &Value, target: &str) -> Value {
    client.post("/promotions", json!({ "assertion_id": memory["id"], "target": target })).await.ok()
}

async fn decide(client: &Client, promotion: &Value, decision: &str) -> Reply {
    client.post(&format!("/promotions/{}", id(promotion)), json!({ "decision": decision })).await
}

/// A client with an owner's token for the organization's space.
async fn firm(app: &App) -> Client {
    app.client(FIRM, NewToken::default()).await
}

#[tokio::test]
async fn a_token_picks_one_granted_space_for_each_request() {
    let app = app().await;
    for name in ["personal:user:", "personal:agent:a", "org:user:a", "ai:agent", "a"] {
        assert_eq!(app.run(&format!("token create --space {name}")).code, 2, "{name}");
    }
    let bot = app
        .client("ai:agent:é:1", NewToken { actor: ActorKind::Agent, ..NewToken::default() })
        .await;
    bot.person("Own").await;
    app.owner.person("Thea").await;
    let visitor = app.granted(&bot, SPACE, "--scopes people.read");
    assert_eq!(bot.list("/spaces", "space").await, ["ai:agent:é:1", SPACE]);
    assert_eq!(
        [bot.list("/people", "display_name").await, visitor.list("/people", "display_name").await],
        [["Own"], ["Thea"]]
    );
    visitor.post("/people", json!({ "display_name": "New" })).await.refused(403, "Authorization");
    for refused in ["--governs", "--tenant other"] {
        assert_eq!(
            app.run(&format!("token grant {} --space {SPACE} {refused}", bot.token)).code,
            1
        );
    }
    app.run(&format!("token ungrant {} --space {SPACE}", bot.token)).ok();
    visitor.get("/people").await.refused(403, "Kith-Space");
}

#[tokio::test]
async fn a_promotion_shows_nothing_until_a_human_who_governs_the_target_approves_it() {
    let app = app().await;
    let firm = firm(&app).await;
    let agent = agent(&app).await;
    let memory = agent.fact(&app.owner.person("Maya").await, "Signs for Acme").await;
    let asking = json!({ "assertion_id": memory["id"], "target": FIRM });
    agent.post("/promotions", asking).await.refused(403, "target");
    let visiting = app.granted(&agent, FIRM, "");
    let member = app.granted(&app.owner, FIRM, "");
    let promotion = propose(&agent, &memory, FIRM).await;
    assert_eq!(id(&propose(&agent, &memory, FIRM).await), id(&promotion));
    assert!(firm.all("/memories").await.is_empty() && member.all("/promotions").await.is_empty());
    assert_eq!(firm.list("/promotions?state=pending", "statement").await, ["Maya: Signs for Acme"]);
    for refused in [&visiting, &member] {
        decide(refused, &promotion, "approve").await.refused(403, "decision");
    }
    decide(&app.owner, &promotion, "approve").await.refused(400, "decision");
    let path = format!("/promotions/{}", id(&promotion));
    firm.post(&path, json!({ "decision": "approve", "sensitivity": "public" }))
        .await
        .refused(400, "sensitivity");
    decide(&firm, &promotion, "approve").await.ok();
    decide(&agent, &promotion, "withdraw").await.refused(409, "decision");

    let copy = firm.all("/memories").await.remove(0);
    assert_eq!(
        [&copy["origin"]["promotion_id"], &copy["attribution"]],
        [&promotion["id"], &json!("captured by a colleague")]
    );
    assert!(!copy.to_string().contains(memory["evidence"][0]["source_id"].as_str().unwrap()));
    firm.correct(
        &copy,
        json!({ "operation": "correct", "replacement": { "sensitivity": "internal" } }),
    )
    .await
    .refused(400, "replacement.sensitivity");
    let affirmed = firm.correct(&copy, json!({ "operation": "affirm" })).await.ok();
    assert_eq!(
        [&affirmed["assertion"]["authority"], &affirmed["assertion"]["sensitivity"]],
        ["agent", "sensitive"]
    );
    app.assert_verified().await;
}

#[tokio::test]
async fn correcting_an_origin_flags_its_copy_and_voids_what_is_pending() {
    let app = app().await;
    let firm = firm(&app).await;
    let other = app.granted(&app.owner, "org:tenant:other", "--governs");
    let member = app.granted(&app.owner, FIRM, "");
    let memory = app.owner.fact(&app.owner.person("Maya").await, "Maya signs for Acme").await;
    decide(&firm, &propose(&app.owner, &memory, FIRM).await, "approve").await.ok();
    let pending = propose(&app.owner, &memory, "org:tenant:other").await;
    let before = firm.get("/owner").await.position.unwrap();
    let change = json!({ "statement": "Maya signs for Globex", "sensitivity": "restricted" });
    app.owner.correct(&memory, json!({ "operation": "correct", "replacement": change })).await.ok();

    let copy = firm.all("/memories").await.remove(0);
    assert_eq!(
        [&copy["statement"], &copy["origin"]["corrected"]],
        [&json!("Maya signs for Acme"), &json!(true)]
    );
    assert!(member.all(&format!("/memories?known_position={before}")).await.is_empty());
    let other = app.granted(&other, "org:tenant:other", "--governs --ceiling restricted");
    assert_eq!(other.list("/promotions", "statement").await, ["null"]);
    assert_eq!(
        decide(&other, &pending, "approve").await.refused(409, "decision"),
        "origin_changed"
    );
    app.assert_verified().await;
}

#[tokio::test]
async fn erasing_an_origin_erases_every_copy_with_its_own_receipt_before_it_completes() {
    for kind in ["assertion", "person", "space"] {
        let app = app().await;
        let firm = firm(&app).await;
        let maya = app.owner.person("Qzx").await;
        let memory = app.owner.fact(&maya, "Qzx signs").await;
        app.granted(&app.owner, FIRM, "");
        let onward = app.granted(&firm, "org:tenant:group", "--governs");
        decide(&firm, &propose(&app.owner, &memory, FIRM).await, "approve").await.ok();
        let copy = firm.all("/memories").await.remove(0);
        decide(&onward, &propose(&firm, &copy, "org:tenant:group").await, "approve").await.ok();
        firm.correct(
            &copy,
            json!({ "operation": "changed", "replacement": { "category": "entity" } }),
        )
        .await
        .ok();

        let target = [("assertion", id(&memory)), ("person", maya), ("space", SPACE.into())]
            .into_iter()
            .find(|one| one.0 == kind)
            .unwrap()
            .1;
        let erased = app.owner.erase(kind, &target, false).await;
        assert!(erased["note"].as_str().unwrap().contains("Copies"));
        for space in [&firm, &onward] {
            assert!(space.all("/memories?include_inactive=true").await.is_empty(), "{kind}");
            assert!(space.all("/erasures").await[0]["receipt"]["signature"].is_string(), "{kind}");
        }
        let left =
            "SELECT count(*) FROM kith.event WHERE encode(content, 'escape') ILIKE '%qzx signs%'";
        assert_eq!(
            sqlx::query_scalar::<_, i64>(left).fetch_one(&mut app.admin().await).await.unwrap(),
            0
        );
        app.assert_verified().await;
    }
}

#[tokio::test]
async fn colleagues_share_a_matter_and_nothing_of_their_own() {
    let app = app().await;
    let ana = app.granted(&app.owner, FIRM, "");
    let bo = app.granted(&app.client("personal:user:bo", NewToken::default()).await, FIRM, "");
    app.owner.tool("memory_remember", json!({ "statement": "The hearing makes me nervous" })).await;
    for (matter, statement) in
        [("Ng v Roy", "The hearing is in May"), ("Lund estate", "The hearing is off")]
    {
        ana.tool("memory_remember", json!({ "statement": statement, "matter": matter })).await;
    }
    assert_eq!(
        app.owner
            .tool("memory_remember", json!({ "statement": "Mine", "matter": "Ng v Roy" }))
            .await["isError"],
        true
    );
    let recalled = async |client: &Client, matter: Option<&str>| {
        client
            .tool("memory_recall", json!({ "text": "when is the hearing", "matter": matter }))
            .await["structuredContent"]
            .take()
    };
    let theirs = recalled(&bo, Some("Ng v Roy")).await;
    assert_eq!(texts(items(&theirs), "statement"), ["The hearing is in May"]);
    assert_eq!(
        [&theirs["items"][0]["attribution"], &theirs["items"][0]["evidence"]],
        [&json!("captured by a colleague"), &json!([])]
    );
    assert_eq!(recalled(&ana, Some("Ng v Roy")).await["items"][0]["captured_by"], "you");
    assert_eq!(recalled(&bo, None).await["items"], json!([]));

    let preview = bo.preview_erasure("assertion", &id(&theirs["items"][0]), false).await;
    assert!(preview["note"].as_str().unwrap().contains("for every member"));
    bo.completed(&bo.apply_erasure(&preview).await.ok()).await;
    assert_eq!(ana.list("/memories", "matter").await, ["Lund estate"]);
    let space = json!({ "phase": "preview", "target": { "kind": "space", "id": FIRM } });
    bo.post("/erasures", space).await.refused(403, "target");
}

#[tokio::test]
async fn a_change_reaches_a_copy_of_a_copy_and_a_later_merge_crosses_nowhere() {
    let app = app().await;
    let firm = firm(&app).await;
    let bob = app.owner.person("Bob").await;
    let memory = app.owner.fact(&bob, "Bobsleighs").await;
    let other = app.owner.fact(&bob, "Rows").await;
    let member = app.granted(&app.owner, FIRM, "");
    let onward = app.granted(&firm, "org:tenant:group", "--governs --ceiling restricted");
    decide(&firm, &propose(&app.owner, &memory, FIRM).await, "approve").await.ok();
    let passed_on = propose(&firm, &firm.all("/memories").await[0], "org:tenant:group").await;
    decide(&member, &passed_on, "withdraw").await.refused(404, "id");
    decide(&onward, &passed_on, "approve").await.ok();
    let change = json!({ "statement": "Skis", "sensitivity": "restricted" });
    app.owner.correct(&memory, json!({ "operation": "correct", "replacement": change })).await.ok();
    let last = onward.all("/memories").await.remove(0);
    assert_eq!(
        [&last["statement"], &last["sensitivity"], &last["origin"]["corrected"]],
        [&json!("Bob: Bobsleighs"), &json!("restricted"), &json!(true)]
    );

    let pending = propose(&app.owner, &other, FIRM).await;
    app.owner.operate(json!({ "operation": "merge", "source_id": bob, "target_id": app.owner.person("Witness").await })).await;
    assert_eq!(firm.list("/promotions?state=pending", "statement").await, ["null"]);
    decide(&firm, &pending, "approve").await.refused(409, "decision");
}
