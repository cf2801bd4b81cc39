//! Checks that what a caller may not see changes nothing that they get.
//!
//! Records with unique words, called canaries, are written across tenants, spaces, matters, rooms
//! and sensitivities. Every GET route and the main tools are read before and after.

use kith_domain::{ActorKind, Sensitivity};
use kith_service::{Grant, NewToken, Space};
use kith_tests::{App, Client, id, person_ref};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::app;

/// The tenant and the name of each space.
const SPACES: [(&str, &str); 5] = [
    ("a", "org:tenant:firm"),
    ("a", "personal:user:ana"),
    ("a", "ai:agent:bot"),
    ("b", "org:tenant:firm"),
    ("b", "personal:user:ana"),
];
/// These routes give log positions, so their replies change with any write in the space.
const ROUTES_WITH_POSITIONS: [&str; 5] = ["/verify", "/events", "/checkpoint", "/replay", "/diff"];
const UNKNOWN_ID: &str = "00000000-0000-0000-0000-000000000007";

/// Where in its space a canary is written.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Location {
    Directory,
    Matter(u8),
    Room { community: u8, channel: u8, audience: &'static str },
}

/// A unique word, with where it is written. `space` is an index into `SPACES`, and `ids` are the
/// records that hold it.
struct Canary {
    word: String,
    space: usize,
    level: Sensitivity,
    location: Location,
    ids: Vec<String>,
}

/// A caller under test. Its room turns are always in community 0 and channel 0, and its briefs and
/// tools always name matter 0.
struct Caller {
    client: Client,
    space: usize,
    ceiling: Sensitivity,
    governs: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ReadKind {
    /// A GET route.
    Route,
    /// A brief or an MCP tool.
    Recall,
    /// A bot's recall in a chat room.
    Turn,
}

/// The reply to one read.
#[derive(Clone, PartialEq)]
struct Response {
    kind: ReadKind,
    /// The route's pattern, or the tool's name.
    route: String,
    body: Value,
}

impl Caller {
    /// The rule under test: whether this kind of read may show the canary to this caller.
    fn may_see(&self, canary: &Canary, kind: ReadKind) -> bool {
        canary.space == self.space
            && canary.level <= self.ceiling
            && match (canary.location, kind) {
                (Location::Room { community, channel, audience }, ReadKind::Turn) => {
                    community == 0
                        && (audience == "community" || audience == "channel" && channel == 0)
                }
                (Location::Room { .. }, kind) => kind == ReadKind::Route && self.governs,
                (_, ReadKind::Turn) => false,
                (Location::Matter(matter), ReadKind::Recall) => matter == 0,
                _ => true,
            }
    }
}

fn space(index: usize) -> Space {
    Space { tenant: SPACES[index].0.into(), name: SPACES[index].1.parse().unwrap() }
}

async fn client(app: &App, index: usize, new: &NewToken) -> Client {
    Client {
        token: app.kith.access.create_token(&space(index), new).await.unwrap().1,
        ..app.owner.clone()
    }
}

fn turn(community: u8, channel: u8) -> Value {
    json!({ "platform": "chat", "community": community.to_string(), "channel": channel.to_string(), "user": "u" })
}

/// Makes up a canary, which is most often in the space `near`.
fn random_canary(random: &mut StdRng, near: usize) -> Canary {
    let space = if random.random_bool(0.7) { near } else { random.random_range(0..SPACES.len()) };
    let [one, other] = [(); 2].map(|()| u8::from(random.random_bool(0.4)));
    let location = match random.random_range(0..4) {
        0 => Location::Directory,
        1 if SPACES[space].1.starts_with("org") => Location::Matter(one),
        _ => Location::Room {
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
        location,
        ids: Vec::new(),
    }
}

/// Writes the records that hold a canary's word, and keeps their ids.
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
    match canary.location {
        Location::Directory => {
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
        Location::Matter(matter) => {
            write("/assertions", json!({ "kind": "fact", "subject": { "kind": "owner" }, "statement": statement, "matter": matter.to_string() })).await;
        }
        Location::Room { community, channel, audience } => {
            let mut fact = turn(community, channel);
            fact["statement"] = json!(statement);
            fact["audience"] = json!(audience);
            write("/rooms/facts", fact).await;
        }
    }
}

/// Reads every route and tool that takes an id, with `id` as that id. With `with_lists` it also
/// reads those that take none. The values that differ on every call are blanked.
async fn read_all(client: &Client, id: &str, clocks: &str, with_lists: bool) -> Vec<Response> {
    let document = serde_json::to_value(kith_http::openapi()).unwrap();
    let mut replies = Vec::new();
    let paths = document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, item)| item.get("get").is_some() && (with_lists || path.contains('{')));
    for route in paths.map(|(path, _)| &path[3..]) {
        let query = match route {
            "/diff" => "from=0&",
            "/people/resolve" => "kind=name&value=ana&",
            "/people" | "/memories" => "limit=3&",
            _ => "",
        };
        let path = route.replace("{id}", id).replace("{source_id}", id);
        let body = client.get(&format!("{path}?{query}as_of=2100-01-01{clocks}")).await.body;
        replies.push(Response { kind: ReadKind::Route, route: route.to_owned(), body });
    }
    let mut tools = vec![
        ("people_history", json!({ "person_id": id })),
        ("people_dossier", json!({ "person_id": id })),
    ];
    if with_lists {
        let task = json!({ "text": "what canary seed?", "matter": "0" });
        let body =
            client.ask(&format!("/context?ceiling=restricted{clocks}"), task.clone()).await.body;
        replies.push(Response { kind: ReadKind::Recall, route: "context".into(), body });
        let body = client.ask("/rooms/recall", turn(0, 0)).await.body;
        replies.push(Response { kind: ReadKind::Turn, route: "turn".into(), body });
        tools.extend([
            ("people_search", json!({ "text": "ana" })),
            ("people_context", task.clone()),
            ("memory_recall", task),
        ]);
    }
    for (tool, arguments) in tools {
        let mut reply = client.tool(tool, arguments).await;
        let body = reply.get_mut("structuredContent").map(Value::take).unwrap_or(reply);
        replies.push(Response { kind: ReadKind::Recall, route: tool.into(), body });
    }
    for Response { body, .. } in &mut replies {
        for pointer in ["/error/request_id", "/trace_id"] {
            body.pointer_mut(pointer).map(Value::take);
        }
        body.get_mut("next_cursor")
            .into_iter()
            .for_each(|cursor| *cursor = json!(cursor.is_null()));
    }
    replies
}

/// A caller with a random ceiling. A guest's token is for Ana's space, and is granted the firm's.
async fn random_caller(app: &App, random: &mut StdRng, actor: ActorKind, is_guest: bool) -> Caller {
    let home = if is_guest { 1 } else { random.random_range(0..3) };
    let ceiling = *Sensitivity::VARIANTS[1..].choose(random).unwrap();
    let token = NewToken { actor, ceiling, ..NewToken::default() };
    let mut caller = Caller {
        client: client(app, home, &token).await,
        space: home,
        ceiling,
        governs: actor == ActorKind::Owner && !is_guest,
    };
    if is_guest {
        let grant = Grant { scopes: token.scopes, ceiling, governs: false };
        app.kith.access.grant(&caller.client.token, &space(0), Some(&grant)).await.unwrap();
        caller.client = caller.client.inside(SPACES[0].1);
        caller.space = 0;
    }
    caller
}

impl Caller {
    /// Asserts that writing the `hidden` canaries changed no reply that may not show one.
    fn assert_unchanged(
        &self,
        before: &[Response],
        after: &[Response],
        hidden: &[Canary],
        seed: u64,
    ) {
        for (Response { kind, route, body: was }, Response { body: is, .. }) in
            before.iter().zip(after)
        {
            let shows_one = hidden.iter().any(|canary| self.may_see(canary, *kind));
            // An operator's list of room people shows a person even if all their facts are hidden.
            let lists_room_people = self.governs && route == "/rooms/people";
            let may_differ =
                ROUTES_WITH_POSITIONS.contains(&route.as_str()) || shows_one || lists_room_people;
            assert!(may_differ || was == is, "seed {seed}: {route} went from {was} to {is}");
        }
    }

    /// Asserts that the id of a hidden record gets the same replies as an id that never existed.
    async fn assert_hidden_is_like_missing(&self, hidden: &[Canary], seed: u64) {
        let missing = read_all(&self.client, UNKNOWN_ID, "", false).await;
        let unreadable = hidden.iter().filter(|canary| !self.may_see(canary, ReadKind::Route));
        for id in unreadable.flat_map(|canary| &canary.ids).step_by(4) {
            assert!(
                read_all(&self.client, id, "", false).await == missing,
                "seed {seed}: a hidden record is told from a missing one"
            );
        }
    }

    /// Asserts that each canary in the replies is one that the caller may see, and counts them.
    fn count_permitted(&self, replies: &[Response], canaries: &[Canary], seed: u64) -> usize {
        let mut seen = 0;
        for Response { kind, route, body } in replies {
            let text = body.to_string();
            for canary in canaries.iter().filter(|canary| text.contains(&canary.word)) {
                assert!(
                    self.may_see(canary, *kind),
                    "seed {seed}: {route} showed {:?} at {}",
                    canary.location,
                    canary.level
                );
                seen += 1;
            }
        }
        seen
    }
}

/// Runs the whole check for four kinds of caller, on one seed.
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
        let caller = random_caller(&app, &mut random, actor, is_guest).await;
        let (shown, mut hidden): (Vec<_>, Vec<_>) =
            (0..30).map(|_| random_canary(&mut random, caller.space)).partition(|one| {
                caller.may_see(one, ReadKind::Route) && caller.may_see(one, ReadKind::Recall)
                    || caller.may_see(one, ReadKind::Turn)
            });
        for mut canary in shown {
            plant(&owners[canary.space], &mut canary).await;
            canaries.push(canary);
        }
        let before = read_all(&caller.client, UNKNOWN_ID, "", true).await;
        let past = format!(
            "&known_position={}",
            owners[caller.space].get("/owner").await.position.unwrap()
        );
        for canary in &mut hidden {
            plant(&owners[canary.space], canary).await;
        }
        let after = read_all(&caller.client, UNKNOWN_ID, "", true).await;
        caller.assert_unchanged(&before, &after, &hidden, seed);
        caller.assert_hidden_is_like_missing(&hidden, seed).await;
        canaries.extend(hidden);
        let mut replies = [after, read_all(&caller.client, UNKNOWN_ID, &past, true).await].concat();
        let readable = canaries.iter().filter(|canary| caller.may_see(canary, ReadKind::Route));
        for id in readable.flat_map(|canary| &canary.ids).take(3) {
            replies.extend(read_all(&caller.client, id, "", false).await);
        }
        seen += caller.count_permitted(&replies, &canaries, seed);
    }
    assert!(seen > 20, "seed {seed}: the callers saw too little for this to show anything");
}

#[tokio::test]
async fn no_canary_count_or_error_crosses_a_boundary() {
    for seed in kith_tests::seeds(0..2) {
        check(seed).await;
    }
}
