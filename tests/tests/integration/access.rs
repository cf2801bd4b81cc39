//! Every route, for a missing token, a wrong scope, a foreign space and a low ceiling.

use std::collections::BTreeSet;

use kith_domain::{Scope, Sensitivity};
use kith_service::NewToken;
use kith_tests::{App, Client, Reply, SPACE, id, person_ref};
use reqwest::Method;
use serde_json::{Value, json};

use crate::app;

const FIRM: &str = "org:tenant:firm";

/// What a caller gets who cannot see the records in the table.
#[derive(Clone, Copy, PartialEq)]
enum Outsider {
    /// The same 404 as for a record that never existed.
    Missing,
    /// Success, with nothing of those records in it.
    Blind,
    /// A foreign caller writes in its own space; a low one may not write above its ceiling.
    Creates,
    /// A foreign caller reaches its own record; a low one gets 404.
    Own,
    /// A foreign caller gets 404 for what it names; a low one may not write above its ceiling.
    Uses,
    /// A foreign caller gets 404; no ceiling hides it.
    Public,
}

struct Route {
    /// The method and the pattern, as in the OpenAPI document.
    name: &'static str,
    ids: Vec<String>,
    body: Value,
    scopes: &'static [Scope],
    outsider: Outsider,
}

async fn table(app: &App) -> (Vec<Route>, Vec<String>) {
    use Outsider::{Blind, Creates, Missing, Own, Public, Uses};
    const READ: &[Scope] = &[Scope::PeopleRead];
    const WRITE: &[Scope] = &[Scope::PeopleWrite];
    const SOURCES: &[Scope] = &[Scope::SourcesRead];
    const IMPORT: &[Scope] = &[Scope::PeopleWrite, Scope::SourcesRead];
    const IMPORTS: &[Scope] = &[Scope::PeopleRead, Scope::SourcesRead];
    const AUDIT: &[Scope] = &[Scope::Audit];
    let owner = &app.owner;
    owner.patch("/owner", json!({ "names": ["Owner Canary"] })).await.ok();
    let twins = [owner.person("Twin Canary").await, owner.person("Twin Canary").await];
    let suggestion =
        app.kith.dedupe(app.space_id(SPACE).await).await.unwrap().body.suggested[0].id.to_string();
    let message = id(&owner.say("Canary", "Unknown Canary", &["Unknown Canary"], false).await);
    let conversation = owner.list("/conversations", "id").await.remove(0);
    let same_level = json!({ "sensitivity": "sensitive" });
    owner
        .post("/sources", kith_tests::mail("other", "Canary", "c@example.org", "2024-01-01"))
        .await
        .ok();
    let apart = |other: &String| json!({ "operation": "keep_apart", "source_id": twins[0], "target_id": other });
    let preview = id(&owner.preview_erasure("person", &twins[1], false).await);
    let forgotten = id(&owner.erase("person", &owner.person("Gone").await, false).await);
    let operation = id(&owner.operate(apart(&owner.person("Third Canary").await)).await);
    let person = owner.person("Canary").await;
    let organization = id(&owner.organization("Canary").await);
    let fact = owner.fact(&person, "Canary").await;
    let other_fact = id(&owner.fact(&person, "Canary").await);
    let source = fact["evidence"][0]["source_id"].as_str().unwrap().to_owned();
    let fact = id(&fact);
    let meeting = id(&owner.meeting(&[&person], "2024", "Canary").await);
    let promise = json!({ "kind": "commitment", "debtor": person_ref(&person), "beneficiary": { "kind": "owner" }, "description": "Canary" });
    owner.post("/assertions", promise.clone()).await.ok();
    let letter = kith_tests::letters::letter(1, "c@example.org", "d@example.org", "", "Canary");
    let order =
        json!({ "upload_id": owner.upload(letter).await, "account": "Canary", "phase": "preview" });
    let import = id(&owner.post("/people/imports", order.clone()).await.ok());
    // One whose file is gone has failed, and so can be cancelled.
    let gone = app.file("Canary.eml", "From: c@example.org\n");
    let failed = id(&app.import("Canary.eml", "--preview"));
    std::fs::remove_file(gone).unwrap();
    app.run(&format!("import resume {failed} --space {SPACE}"));
    let affirm = json!({ "assertion_id": fact, "expected_revision": 1, "operation": "affirm" });
    let trace = owner.brief("Canary", "").await["trace_id"].as_str().unwrap().to_owned();
    let rule = id(&owner.post("/rules", json!({ "category": "playbook_rule" })).await.ok());
    let cited = json!({ "text": "Canary", "basis": "observed", "evidence": [{ "source_id": source, "quote": "Canary" }] });
    let dossier =
        json!({ "expected_revision": 0, "text": "Canary", "reason": "Canary", "claims": [cited] });
    let turn = json!({ "platform": "chat", "community": "1", "channel": "1", "user": "1" });
    let mut said = turn.clone();
    said["statement"] = json!("Canary");
    said["sensitivity"] = json!("sensitive");
    let room_fact = id(&owner.post("/rooms/facts", said.clone()).await.body);
    let room_person = owner.list("/rooms/people", "id").await.remove(0);
    said["statement"] = json!("New");
    let offer = json!({ "assertion_id": other_fact, "target": FIRM });
    app.granted(owner, FIRM, "");
    let promotion = id(&owner.post("/promotions", offer.clone()).await.ok());
    let route = |name, ids: &[&String], body, scopes, outsider| Route {
        name,
        ids: ids.iter().map(|id| id.to_string()).collect(),
        body,
        scopes,
        outsider,
    };
    let get =
        |name, ids: &[&String], scopes, outsider| route(name, ids, Value::Null, scopes, outsider);
    let routes = vec![
        get("GET /people", &[], READ, Blind),
        get("GET /people/{id}", &[&person], READ, Missing),
        get("GET /people/{id}/relationships", &[&person], READ, Missing),
        get("GET /people/{id}/facts", &[&person], READ, Missing),
        get("GET /people/{id}/commitments", &[&person], READ, Missing),
        get("GET /people/{id}/history", &[&person], READ, Missing),
        get("GET /people/{id}/changes", &[&person], READ, Missing),
        get(
            "GET /people/{id}/evidence/{source_id}",
            &[&person, &source],
            &[Scope::PeopleRead, Scope::SourcesRead],
            Missing,
        ),
        get("GET /people/{id}/identity-evidence", &[&person], READ, Missing),
        route("GET /people/resolve", &[], json!("kind=name&value=canary"), READ, Blind),
        get("GET /people/identity-operations", &[], READ, Blind),
        get("GET /people/operations/{id}", &[&operation], READ, Missing),
        get("GET /people/merge-suggestions", &[], READ, Blind),
        route("POST /context", &[], json!({ "text": "canary" }), READ, Blind),
        route("POST /search", &[], json!({ "text": "canary" }), READ, Blind),
        get("GET /traces/{id}", &[&trace], READ, Missing),
        get("GET /people/{id}/dossier", &[&person], READ, Missing),
        route("PUT /people/{id}/dossier", &[&person], dossier, IMPORT, Missing),
        route("PATCH /people/{id}/dossier", &[&person], json!({ "paused": true }), WRITE, Missing),
        route("DELETE /people/{id}/dossier", &[&person], json!({}), WRITE, Missing),
        get("GET /rules", &[], READ, Blind),
        route("POST /rules", &[], json!({ "category": "playbook_rule" }), WRITE, Blind),
        route("DELETE /rules/{id}", &[&rule], json!({}), WRITE, Public),
        get("GET /spaces", &[], &[], Blind),
        get("GET /promotions", &[], READ, Blind),
        route("POST /promotions", &[], offer, &[Scope::PeopleRead, Scope::PeopleWrite], Missing),
        route(
            "POST /promotions/{id}",
            &[&promotion],
            json!({ "decision": "withdraw" }),
            WRITE,
            Missing,
        ),
        route("POST /rooms/recall", &[], turn, READ, Blind),
        route("POST /rooms/facts", &[], said, WRITE, Creates),
        route(
            "PATCH /rooms/facts/{id}",
            &[&room_fact],
            json!({ "expected_revision": 1 }),
            WRITE,
            Missing,
        ),
        get("GET /rooms/people", &[], READ, Blind),
        get("GET /rooms/people/{id}", &[&room_person], READ, Missing),
        get("GET /mentions", &[], READ, Blind),
        get("GET /conversations", &[], SOURCES, Blind),
        get("GET /accounts", &[], SOURCES, Blind),
        route(
            "POST /sources",
            &[],
            kith_tests::mail("other", "", "new@example.org", "2024-01-01"),
            WRITE,
            Creates,
        ),
        route(
            "POST /messages",
            &[],
            kith_tests::message("new", "2024-01-01", "My aunt Ada sails."),
            WRITE,
            Creates,
        ),
        route(
            "POST /notes",
            &[],
            json!({ "said": "Ada sails.", "sensitivity": "sensitive" }),
            WRITE,
            Creates,
        ),
        route("PATCH /sources/{id}", &[&message], same_level.clone(), WRITE, Missing),
        route("PATCH /conversations/{id}", &[&conversation], same_level, WRITE, Missing),
        route("GET /conflicts", &[], Value::Null, READ, Blind),
        route("GET /agenda", &[], json!("lapsed_days=1"), READ, Blind),
        route("GET /introductions", &[], json!(format!("to={person}")), READ, Missing),
        route("POST /people/identity-operations", &[], apart(&person), WRITE, Missing),
        route(
            "POST /people/merge-suggestions/{id}",
            &[&suggestion],
            json!({ "expected_revision": 1, "decision": "separate" }),
            WRITE,
            Missing,
        ),
        get("GET /people/imports", &[], IMPORTS, Blind),
        get("GET /people/imports/{id}", &[&import], IMPORTS, Missing),
        route("POST /people/imports/uploads", &[], json!({}), IMPORT, Blind),
        route("POST /people/imports", &[], order, IMPORT, Uses),
        route("POST /people/imports/{id}/cancel", &[&failed], json!({}), IMPORT, Missing),
        get("GET /erasures", &[], READ, Blind),
        get("GET /people/operations/{id}/records", &[&preview], READ, Missing),
        route(
            "POST /people/{id}/forget",
            &[&person],
            json!({ "phase": "preview" }),
            WRITE,
            Missing,
        ),
        route(
            "POST /erasures",
            &[],
            json!({ "phase": "preview", "target": { "kind": "source", "id": source } }),
            WRITE,
            Missing,
        ),
        route("POST /readmissions", &[], json!({ "operation_id": forgotten }), WRITE, Missing),
        get("GET /owner", &[], READ, Own),
        get("GET /organizations", &[], READ, Blind),
        get("GET /organizations/{id}", &[&organization], READ, Missing),
        get("GET /assertions/{id}", &[&fact], READ, Missing),
        get("GET /memories", &[], READ, Blind),
        get("GET /commitments", &[], READ, Blind),
        get("GET /interactions/{id}", &[&meeting], READ, Missing),
        get("GET /sources", &[], SOURCES, Blind),
        get("GET /sources/{id}", &[&source], SOURCES, Missing),
        route("GET /diff", &[], json!("from=0"), AUDIT, Blind),
        get("GET /verify", &[], AUDIT, Blind),
        get("GET /checkpoint", &[], AUDIT, Blind),
        get("GET /events", &[], AUDIT, Blind),
        get("GET /replay", &[], AUDIT, Blind),
        route("POST /people", &[], json!({ "display_name": "New" }), WRITE, Creates),
        route("POST /organizations", &[], json!({ "name": "New" }), WRITE, Creates),
        route("PATCH /owner", &[], json!({ "country": "NO" }), WRITE, Own),
        route(
            "PATCH /people/{id}",
            &[&person],
            json!({ "expected_revision": 1, "pinned": true }),
            WRITE,
            Missing,
        ),
        route(
            "PATCH /organizations/{id}",
            &[&organization],
            json!({ "expected_revision": 1, "name": "New" }),
            WRITE,
            Missing,
        ),
        route("POST /assertions", &[], promise.clone(), WRITE, Missing),
        route(
            "POST /batch",
            &[],
            json!({ "writes": [{ "create_assertion": promise }] }),
            WRITE,
            Missing,
        ),
        route("POST /people/{id}/corrections", &[&person], affirm, WRITE, Missing),
        route(
            "POST /assertions/{id}/corrections",
            &[&other_fact],
            json!({ "expected_revision": 1, "operation": "affirm" }),
            WRITE,
            Missing,
        ),
        route(
            "POST /interactions",
            &[],
            json!({ "kind": "call", "participants": [{ "person_id": person }] }),
            WRITE,
            Missing,
        ),
        route(
            "POST /interactions/{id}/corrections",
            &[&meeting],
            json!({ "expected_revision": 1, "operation": "reject" }),
            WRITE,
            Missing,
        ),
        route("POST /people/imports/{id}/resume", &[&import], json!({}), IMPORT, Missing),
    ];
    (
        routes,
        vec![
            person,
            organization,
            fact,
            other_fact,
            source,
            meeting,
            suggestion,
            preview,
            forgotten,
            operation,
            twins[0].clone(),
            import,
            failed,
            trace,
            rule,
            promotion,
            room_fact,
            room_person,
            message,
            conversation,
        ],
    )
}

impl Route {
    /// Sends the request, with `unknown` ids replaced by one that never existed.
    async fn send(&self, client: &Client, unknown: &[String]) -> Reply {
        let (method, pattern) = self.name.split_once(' ').unwrap();
        let mut ids = self.ids.iter();
        let parts = pattern
            .split('/')
            .map(|part| if part.starts_with('{') { ids.next().unwrap() } else { part });
        let forget = |text: String| {
            unknown
                .iter()
                .fold(text, |text, id| text.replace(id, &uuid::Uuid::from_u128(7).to_string()))
        };
        let path = forget(parts.collect::<Vec<_>>().join("/"));
        let request = match method.parse().unwrap() {
            Method::GET if self.body.is_null() => client.reading(&path),
            Method::GET => {
                client.reading(&forget(format!("{path}?{}", self.body.as_str().unwrap())))
            }
            Method::POST if path == "/context" || path == "/search" => {
                client.request(Method::POST, &format!("{path}?ceiling=restricted")).json(&self.body)
            }
            method => client.writing(method, &path).body(forget(self.body.to_string())),
        };
        let mut reply = Reply::of(request).await.unwrap();
        reply.body.pointer_mut("/error/request_id").map(Value::take);
        reply
    }
}

async fn scoped(app: &App, scopes: Vec<Scope>) -> Client {
    app.client(SPACE, NewToken { scopes, ..NewToken::default() }).await
}

#[tokio::test]
async fn every_route_checks_token_scope_space_and_ceiling() {
    let app = app().await;
    let (routes, ids) = table(&app).await;
    let document = serde_json::to_value(kith_http::openapi()).unwrap();
    let documented = document["paths"].as_object().unwrap().iter().flat_map(|(path, item)| {
        item.as_object()
            .unwrap()
            .keys()
            .map(|method| format!("{} {}", method.to_uppercase(), &path[3..]))
    });
    assert_eq!(
        BTreeSet::from_iter(routes.iter().map(|route| route.name.to_owned())),
        documented.collect()
    );

    let foreign = app.client("personal:user:other", NewToken::default()).await;
    let low =
        app.client(SPACE, NewToken { ceiling: Sensitivity::Internal, ..NewToken::default() }).await;
    for outsider in [&foreign, &low] {
        app.granted(outsider, FIRM, "");
    }
    let revoked = scoped(&app, NewToken::default().scopes).await;
    app.run(&format!("token revoke {}", revoked.token)).ok();
    let nameless = Client { token: String::new(), ..app.owner.clone() };
    for route in &routes {
        let name = route.name;
        let head = app.head().await;
        for stranger in [&nameless, &revoked] {
            assert_eq!(route.send(stranger, &[]).await.status, 401, "{name}");
        }
        for needed in route.scopes {
            let others = NewToken::default().scopes.into_iter().filter(|scope| scope != needed);
            assert_eq!(
                route.send(&scoped(&app, others.collect()).await, &[]).await.status,
                403,
                "{name}"
            );
        }
        for (outsider, is_low) in [(&foreign, false), (&low, true)] {
            if is_low && route.outsider == Outsider::Public {
                continue;
            }
            let reply = route.send(outsider, &[]).await;
            assert!(!reply.body.to_string().contains("Canary"), "{name}");
            match (route.outsider, is_low) {
                (Outsider::Missing | Outsider::Public, _) => {
                    assert_eq!(
                        (reply.status, reply.body),
                        (404, route.send(&app.owner, &ids).await.body),
                        "{name}"
                    );
                }
                (Outsider::Creates | Outsider::Uses, true) => {
                    assert_eq!(reply.refused(403, "sensitivity"), "above_ceiling")
                }
                (Outsider::Own, true) | (Outsider::Uses, false) => {
                    assert_eq!(reply.status, 404, "{name}")
                }
                _ => assert!(reply.is_ok(), "{name}: {reply:?}"),
            }
        }
        assert_eq!(app.head().await, head, "{name}");
        let allowed = scoped(&app, route.scopes.to_vec()).await;
        if name == "POST /promotions" {
            app.granted(&allowed, FIRM, "");
        }
        let allowed = route.send(&allowed, &[]).await;
        assert!(allowed.is_ok(), "{name}: {allowed:?}");
    }
}

#[tokio::test]
async fn a_token_reaches_only_its_own_space_and_is_stored_hashed() {
    let app = app().await;
    app.client("personal:user:other", NewToken::default()).await;
    let asking = async |space| {
        Reply::of(app.owner.reading("/people").header("Kith-Space", space)).await.unwrap()
    };
    asking(SPACE).await.ok();
    asking("personal:user:other").await.refused(403, "Kith-Space");
    let stored = sqlx::query_scalar("SELECT string_agg(t::text, '') FROM kith.token t");
    let stored: String = stored.fetch_one(&mut app.admin().await).await.unwrap();
    assert!(!stored.contains(&app.owner.token) && !stored.contains(&hex::encode(&app.owner.token)));
}
