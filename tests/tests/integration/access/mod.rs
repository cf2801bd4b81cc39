//! Calls every route with a missing token, a wrong scope, a token for another space, and a low ceiling.

mod records;
mod routes;

use std::collections::BTreeSet;

use kith_domain::{Scope, Sensitivity};
use kith_service::NewToken;
use kith_tests::{App, Client, Reply, SPACE};
use reqwest::Method;
use serde_json::Value;

use self::{
    records::{FIRM, Records},
    routes::{Outsider, Route},
};
use crate::app;

impl Route {
    /// Sends the request, with `unknown` ids replaced by one that never existed.
    async fn send(&self, client: &Client, unknown: &[String]) -> Reply {
        let (method, pattern) = self.name.split_once(' ').unwrap();
        let mut ids = self.ids.iter();
        let parts = pattern
            .split('/')
            .map(|part| if part.starts_with('{') { ids.next().unwrap() } else { part });
        let replace_ids = |text: String| {
            unknown
                .iter()
                .fold(text, |text, id| text.replace(id, &uuid::Uuid::from_u128(7).to_string()))
        };
        let path = replace_ids(parts.collect::<Vec<_>>().join("/"));
        let request = match method.parse().unwrap() {
            Method::GET if self.body.is_null() => client.reading(&path),
            Method::GET => {
                client.reading(&replace_ids(format!("{path}?{}", self.body.as_str().unwrap())))
            }
            Method::POST if path == "/context" || path == "/search" => {
                client.request(Method::POST, &format!("{path}?ceiling=restricted")).json(&self.body)
            }
            method => client.writing(method, &path).body(replace_ids(self.body.to_string())),
        };
        let mut reply = Reply::of(request).await.unwrap();
        reply.body.pointer_mut("/error/request_id").map(Value::take);
        reply
    }
}

async fn client_with_scopes(app: &App, scopes: Vec<Scope>) -> Client {
    app.client(SPACE, NewToken { scopes, ..NewToken::default() }).await
}

/// The method and the pattern of every route in the OpenAPI document.
fn documented_routes() -> BTreeSet<String> {
    let document = serde_json::to_value(kith_http::openapi()).unwrap();
    let documented = document["paths"].as_object().unwrap().iter().flat_map(|(path, item)| {
        item.as_object()
            .unwrap()
            .keys()
            .map(|method| format!("{} {}", method.to_uppercase(), &path[3..]))
    });
    documented.collect()
}

/// Asserts that an outsider gets what the route's row says. `is_low` tells the caller with a low
/// ceiling from the one in another space.
async fn check_outsider(app: &App, route: &Route, outsider: &Client, is_low: bool, ids: &[String]) {
    if is_low && route.outsider == Outsider::HasNoSensitivity {
        return;
    }
    let name = route.name;
    let reply = route.send(outsider, &[]).await;
    assert!(!reply.body.to_string().contains("Canary"), "{name}");
    match (route.outsider, is_low) {
        (Outsider::Missing | Outsider::HasNoSensitivity, _) => {
            let never_existed = route.send(&app.owner, ids).await.body;
            assert_eq!((reply.status, reply.body), (404, never_existed), "{name}");
        }
        (Outsider::Creates | Outsider::CreatesFromRecord, true) => {
            assert_eq!(reply.refused(403, "sensitivity"), "above_ceiling")
        }
        (Outsider::OwnRecord, true) | (Outsider::CreatesFromRecord, false) => {
            assert_eq!(reply.status, 404, "{name}")
        }
        _ => assert!(reply.is_ok(), "{name}: {reply:?}"),
    }
}

#[tokio::test]
async fn every_route_checks_token_scope_space_and_ceiling() {
    let app = app().await;
    let records = Records::create(&app).await;
    let routes = routes::all(&records);
    let ids = records.ids();
    assert_eq!(
        BTreeSet::from_iter(routes.iter().map(|route| route.name.to_owned())),
        documented_routes()
    );

    let foreign = app.client("personal:user:other", NewToken::default()).await;
    let low =
        app.client(SPACE, NewToken { ceiling: Sensitivity::Internal, ..NewToken::default() }).await;
    for outsider in [&foreign, &low] {
        app.granted(outsider, FIRM, "");
    }
    let revoked = client_with_scopes(&app, NewToken::default().scopes).await;
    app.run(&format!("token revoke {}", revoked.token)).ok();
    let tokenless = Client { token: String::new(), ..app.owner.clone() };
    for route in &routes {
        let name = route.name;
        let head = app.head().await;
        for stranger in [&tokenless, &revoked] {
            assert_eq!(route.send(stranger, &[]).await.status, 401, "{name}");
        }
        for needed in route.scopes {
            let others = NewToken::default().scopes.into_iter().filter(|scope| scope != needed);
            assert_eq!(
                route.send(&client_with_scopes(&app, others.collect()).await, &[]).await.status,
                403,
                "{name}"
            );
        }
        check_outsider(&app, route, &foreign, false, &ids).await;
        check_outsider(&app, route, &low, true, &ids).await;
        assert_eq!(app.head().await, head, "{name}");
        let allowed = client_with_scopes(&app, route.scopes.to_vec()).await;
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
    let read_in_space = async |space| {
        Reply::of(app.owner.reading("/people").header("Kith-Space", space)).await.unwrap()
    };
    read_in_space(SPACE).await.ok();
    read_in_space("personal:user:other").await.refused(403, "Kith-Space");
    let stored = sqlx::query_scalar("SELECT string_agg(t::text, '') FROM kith.token t");
    let stored: String = stored.fetch_one(&mut app.admin().await).await.unwrap();
    assert!(!stored.contains(&app.owner.token) && !stored.contains(&hex::encode(&app.owner.token)));
}
