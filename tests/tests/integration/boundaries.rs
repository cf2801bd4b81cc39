//! Canaries across tenants, spaces, matters, rooms and sensitivities, read through every route and
//! tool: what a caller may not see changes nothing that they get.

use kith_domain::{ActorKind, Sensitivity};
use kith_service::{Grant, NewToken, Space};
use kith_tests::{App, Client, id, person_ref};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::app;

const SPACES: [(&str, &str); 5] = [
    ("a", "org:tenant:firm"),
    ("a", "personal:user:ana"),
    ("a", "ai:agent:bot"),
    ("b", "org:tenant:firm"),
    ("b", "personal:user:ana"),
];
/// These give log positions, which tell an auditor how much was written.
const POSITIONAL: [&str; 5] = ["/verify", "/events", "/checkpoint", "/replay", "/diff"];
const NOWHERE: &str = "00000000-0000-0000-0000-000000000007";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spot {
    Directory,
    Matter(u8),
    Room { community: u8, channel: u8, audience: &'static str },
}

struct Canary {
    word: String,
    space: usize,
    level: Sensitivity,
    spot: Spot,
    ids: Vec<String>,
}

/// Whose turns are in community 0 and channel 0, and whose briefs and tools are for matter 0.
struct Caller {
    client: Client,
    space: usize,
    ceiling: Sensitivity,
    governs: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Route,
    Recall,
    Turn,
}

impl Caller {
    fn may_see(&self, canary: &Canary, way: Way) -> bool {
        canary.space == self.space
            && canary.level <= self.ceiling
            && match (canary.spot, way) {
                (Spot::Room { community, channel, audience }, Way::Turn) => {
                    community == 0
                        && (audience == "community" || audience == "channel" && channel == 0)
                }
                (Spot::Room { .. }, way) => way == Way::Route && self.governs,
                (_, Way::Turn) => false,
                (Spot::Matter(matter), Way::Recall) => matter == 0,
                _ => true,
            }
    }
}

fn space(index: usize) -> Space {
    Space { tenant: SPACES[index].0.into(), name: SPACES[index].1.parse().unwrap() }
}

async fn client(app: &App, index: usize, new: &NewToken) -> Client {
    Client {
        token: app.kith.create_token(&space(index), new).await.unwrap().1,
        ..app.owner.clone()
    }
}

fn turn(community: u8, channel: u8) -> Value {
    json!({ "platform": "chat", "community": community.to_string(), "channel": channel.to_string(), "user": "u" })
}

fn draw(random: &mut StdRng, near: usize) -> Canary {
    let space = if random.random_bool(0.7) { near } else { random.random_range(0..SPACES.len()) };
    let [one, other] = [(); 2].map(|()| u8::from(random.random_bool(0.4)));
    let spot = match random.random_range(0..4) {
        0 => Spot::Directory,
        1 if SPACES[space].1.starts_with("org") => Spot::Matter(one),
        _ => Spot::Room {
            community: one,
            channel: other,
            audience: ["community", "channel", "operator"].choose(random).unwrap(),
        },
    };
    let word = format!("Qz{}", (0..8).map(|_| random.random_range('a'..='z')).collect::<String>());
    Canary {
        word,
        space,
        level: *Sensitivity::VARIANTS.choose(random).unwrap(),
        spot,
        ids: Vec::new(),
    }
}

async fn plant(owner: &Client, canary: &mut Canary) {
    let word = &canary.word;
    let level = canary.level;
    let mut write = async |path: &str, mut body: Value| {
        body["sensitivity"] = json!(level);
        let reply = owner.post(path, body).await;
        assert!(reply.is_ok(), "{reply:?}");
        canary.ids.extend(reply.body.get("id").map(|_| id(&reply.body)));
        reply.body
    };
    let statement = format!("Canary {word}");
    match canary.spot {
        Spot::Directory => {
            let person =
                id(&write("/people", json!({ "display_name": format!("Ana {word}") })).await);
            write(
                "/assertions",
                json!({ "kind": "fact", "subject": person_ref(&person), "statement": statement }),
            )
            .await;
            write("/interactions", json!({ "kind": "call", "summary": statement, "participants": [{ "person_id": person }] })).await;
            write(
                "/messages",
                kith_tests::message(
                    word,
                    "2024-01-01",
                    &format!("My friend {word} likes canary seed."),
                ),
            )
            .await;
        }
        Spot::Matter(matter) => {
            write("/assertions", json!({ "kind": "fact", "subject": { "kind": "owner" }, "statement": statement, "matter": matter.to_string() })).await;
        }
        Spot::Room { community, channel, audience } => {
            let mut fact = turn(community, channel);
            fact["statement"] = json!(statement);
            fact["audience"] = json!(audience);
            write("/rooms/facts", fact).await;
        }
    }
}

/// Everything that a caller can read, with `id` in each path that takes one.
async fn read_all(
    client: &Client,
    id: &str,
    clocks: &str,
    whole: bool,
) -> Vec<(Way, String, Value)> {
    let document = serde_json::to_value(kith_http::openapi()).unwrap();
    let mut replies = Vec::new();
    let paths = document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, item)| item.get("get").is_some() && (whole || path.contains('{')));
    for route in paths.map(|(path, _)| &path[3..]) {
        let query = match route {
            "/diff" => "from=0&",
            "/people/resolve" => "kind=name&value=ana&",
            "/people" | "/memories" => "limit=3&",
            _ => "",
        };
        let path = route.replace("{id}", id).replace("{source_id}", id);
        replies.push((
            Way::Route,
            route.to_owned(),
            client.get(&format!("{path}?{query}as_of=2100-01-01{clocks}")).await.body,
        ));
    }
    let mut tools = vec![
        ("people_history", json!({ "person_id": id })),
        ("people_dossier", json!({ "person_id": id })),
    ];
    if whole {
        let task = json!({ "text": "what canary seed?", "matter": "0" });
        replies.push((
            Way::Recall,
            "context".into(),
            client.ask(&format!("/context?ceiling=restricted{clocks}"), task.clone()).await.body,
        ));
        replies.push((
            Way::Turn,
            "turn".into(),
            client.ask("/rooms/recall", turn(0, 0)).await.body,
        ));
        tools.extend([
            ("people_search", json!({ "text": "ana" })),
            ("people_context", task.clone()),
            ("memory_recall", task),
        ]);
    }
    for (tool, arguments) in tools {
        let mut reply = client.tool(tool, arguments).await;
        replies.push((
            Way::Recall,
            tool.into(),
            reply.get_mut("structuredContent").map(Value::take).unwrap_or(reply),
        ));
    }
    for (_, _, body) in &mut replies {
        for pointer in ["/error/request_id", "/trace_id"] {
            body.pointer_mut(pointer).map(Value::take);
        }
        body.get_mut("next_cursor")
            .into_iter()
            .for_each(|cursor| *cursor = json!(cursor.is_null()));
    }
    replies
}

async fn check(seed: u64) {
    let app = app().await;
    let mut random = StdRng::seed_from_u64(seed);
    let mut owners = Vec::new();
    let mut canaries = Vec::<Canary>::new();
    let mut seen = 0;
    for index in 0..SPACES.len() {
        owners.push(client(&app, index, &NewToken::default()).await);
    }
    for (actor, is_guest) in [
        (ActorKind::Owner, false),
        (ActorKind::Agent, false),
        (ActorKind::Owner, true),
        (ActorKind::Agent, true),
    ] {
        let home = if is_guest { 1 } else { random.random_range(0..3) };
        let ceiling = *Sensitivity::VARIANTS[1..].choose(&mut random).unwrap();
        let token = NewToken { actor, ceiling, ..NewToken::default() };
        let mut caller = Caller {
            client: client(&app, home, &token).await,
            space: home,
            ceiling,
            governs: actor == ActorKind::Owner && !is_guest,
        };
        if is_guest {
            app.kith
                .grant(
                    &caller.client.token,
                    &space(0),
                    Some(&Grant { scopes: token.scopes, ceiling, governs: false }),
                )
                .await
                .unwrap();
            caller.client = caller.client.inside(SPACES[0].1);
            caller.space = 0;
        }
        let (shown, mut hidden): (Vec<_>, Vec<_>) =
            (0..30).map(|_| draw(&mut random, caller.space)).partition(|one| {
                caller.may_see(one, Way::Route) && caller.may_see(one, Way::Recall)
                    || caller.may_see(one, Way::Turn)
            });
        for mut canary in shown {
            plant(&owners[canary.space], &mut canary).await;
            canaries.push(canary);
        }
        let before = read_all(&caller.client, NOWHERE, "", true).await;
        let past = format!(
            "&known_position={}",
            owners[caller.space].get("/owner").await.position.unwrap()
        );
        for canary in &mut hidden {
            plant(&owners[canary.space], canary).await;
        }
        let after = read_all(&caller.client, NOWHERE, "", true).await;
        for ((way, route, was), (_, _, is)) in before.iter().zip(&after) {
            let may_differ = POSITIONAL.contains(&route.as_str()) || hidden.iter().any(|one| caller.may_see(one, *way))
                // The operator's list of people is as sensitive as its entries, whatever their facts are.
                || caller.governs && route == "/rooms/people";
            assert!(may_differ || was == is, "seed {seed}: {route} went from {was} to {is}");
        }
        let missing = read_all(&caller.client, NOWHERE, "", false).await;
        for id in hidden
            .iter()
            .filter(|one| !caller.may_see(one, Way::Route))
            .flat_map(|one| &one.ids)
            .step_by(4)
        {
            assert!(
                read_all(&caller.client, id, "", false).await == missing,
                "seed {seed}: a hidden record is told from a missing one"
            );
        }
        canaries.extend(hidden);
        let mut replies = [after, read_all(&caller.client, NOWHERE, &past, true).await].concat();
        for id in canaries
            .iter()
            .filter(|one| caller.may_see(one, Way::Route))
            .flat_map(|one| &one.ids)
            .take(3)
        {
            replies.extend(read_all(&caller.client, id, "", false).await);
        }
        for (way, route, body) in replies {
            let text = body.to_string();
            for canary in canaries.iter().filter(|one| text.contains(&one.word)) {
                assert!(
                    caller.may_see(canary, way),
                    "seed {seed}: {route} showed {:?} at {}",
                    canary.spot,
                    canary.level
                );
                seen += 1;
            }
        }
    }
    assert!(seen > 20, "seed {seed}: the callers saw too little for this to show anything");
}

#[tokio::test]
async fn no_canary_count_or_error_crosses_a_boundary() {
    for seed in kith_tests::seeds(0..2) {
        check(seed).await;
    }
}
