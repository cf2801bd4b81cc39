//! Checks both clocks on real data. It loads the edit history of US legislators' records through
//! HTTP, and compares Kith's answers with those that `congress_file` works out.

use std::{collections::HashMap, path::Path};

use itertools::Itertools;
use kith_domain::{Position, Sensitivity};
use kith_replay::{Fold, Question};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IteratorRandom};
use serde_json::{Value, json};

use super::congress_file::{self as file, Edit, Records};
use crate::{App, Client, Reply, id, person_ref};

/// How many random pairs of a cutoff and an `as_of` day are compared.
const CLOCK_PAIRS: usize = 1_000;

/// Turns edits into requests, and remembers the ids and revisions that later edits need.
struct Loader<'a> {
    client: &'a Client,
    chambers: HashMap<&'static str, Value>,
    /// The latest reply about each legislator, by their Bioguide id.
    people: HashMap<&'a str, Value>,
    /// The latest revision of the assertion that holds each field.
    assertions: HashMap<Field<'a>, Value>,
}

/// One field of one legislator's record, such as `birthday` or a term of office.
#[derive(PartialEq, Eq, Hash)]
struct Field<'a> {
    bioguide: &'a str,
    key: &'a str,
}

impl<'a> Loader<'a> {
    /// Sends the request that one edit stands for.
    async fn send(&mut self, edit: &'a Edit) -> Reply {
        let value = &edit.value;
        let key = edit.key();
        let Some(person) = self.people.get(&*edit.bioguide) else {
            assert_eq!(key, "name");
            let new = json!({ "display_name": file::full_name(value) });
            let reply = self.client.post("/people", new).await;
            self.people.insert(&edit.bioguide, reply.body.clone());
            return reply;
        };
        let subject = person_ref(&id(person));
        let fields = match key {
            "name" => {
                return self.change(edit, json!({ "display_name": file::full_name(value) })).await;
            }
            "phone" => return self.change(edit, phone_change(person, edit)).await,
            _ if value.is_null() => Value::Null,
            "birthday" => json!({ "kind": "fact", "subject": subject, "birthday": value }),
            "family" | "other_names" => {
                json!({ "kind": "fact", "subject": subject, "statement": format!("{key}: {value}") })
            }
            _ => json!({
                "kind": "relationship", "subject": subject, "predicate": "employment",
                "object": self.chambers[file::chamber(value)], "qualifier": file::seat(value),
                "valid_from": value["start"], "valid_to": value["end"],
            }),
        };
        let reply = match self.assertions.get(&Field { bioguide: &edit.bioguide, key }) {
            Some(old) if fields.is_null() => {
                self.client.correct(old, json!({ "operation": "reject" })).await
            }
            Some(old) => {
                self.client
                    .correct(old, json!({ "operation": "correct", "replacement": fields }))
                    .await
            }
            // The retraction of a term that was refused has nothing to retract.
            None if fields.is_null() => self.client.get("/owner").await,
            None => self.client.post("/assertions", fields).await,
        };
        let assertion = reply.body.get("assertion").unwrap_or(&reply.body);
        if assertion.get("id").is_some() {
            self.assertions.insert(Field { bioguide: &edit.bioguide, key }, assertion.clone());
        }
        reply
    }

    /// Changes a legislator's person record at its latest revision.
    async fn change(&mut self, edit: &'a Edit, mut change: Value) -> Reply {
        let person = self.people.get_mut(&*edit.bioguide).unwrap();
        change["expected_revision"] = person["revision"].clone();
        let reply = self.client.patch(&format!("/people/{}", id(person)), change).await;
        *person = reply.body.clone();
        reply
    }
}

/// Ends the number that a legislator has, and starts the new one, at the time of the edit.
fn phone_change(person: &Value, edit: &Edit) -> Value {
    let mut change = json!({ "confirm": true });
    let mut held = person["identifiers"].as_array().unwrap().iter();
    if let Some(old) = held.find(|held| held["kind"] == "phone" && held["valid_to"].is_null()) {
        let start = old["valid_from"].as_str().unwrap();
        // Commit times are not always in order, and a number cannot end before it starts.
        let later = [start, &edit.recorded_at].into_iter().max_by_key(|time| instant(time));
        change["end_identifier"] = json!({ "id": old["id"], "valid_to": later });
    }
    if !edit.value.is_null() {
        change["add_identifier"] =
            json!({ "kind": "phone", "value": edit.value, "valid_from": edit.recorded_at });
    }
    change
}

fn instant(time: &str) -> kith_domain::Instant {
    time.parse().unwrap()
}

/// The terms of office among some assertions, sorted, in the form of `Records::terms`.
fn term_lines(assertions: &[Value]) -> Vec<String> {
    let terms = assertions.iter().filter(|found| found["predicate"] == "employment");
    let fields =
        ["/subject/label", "/object/label", "/qualifier", "/valid_from", "/valid_to", "/holds"];
    let line = |term: &Value| {
        fields.map(|at| term.pointer(at).unwrap().as_str().unwrap().to_owned()).join("|")
    };
    terms.map(line).sorted().collect()
}

/// Runs the check on the file of edits at `path`.
pub async fn run(program: &Path, path: &Path) {
    let edits = file::read(path);
    let app = App::start(program).await;
    let client = &app.owner;
    client.patch("/owner", json!({ "country": "US" })).await.ok();
    let chambers = [
        ("Senate", client.organization("Senate").await),
        ("House", client.organization("House").await),
    ];
    let mut loader = Loader {
        client,
        chambers: chambers.into(),
        people: HashMap::new(),
        assertions: HashMap::new(),
    };
    let mut positions = Vec::<i64>::new();
    let mut refused = 0;
    for edit in &edits {
        let reply = loader.send(edit).await;
        positions.extend(reply.position.or(positions.last().copied()));
        if edit.ends_before_it_starts() {
            reply.refused(400, "valid_to");
            refused += 1;
        } else {
            reply.ok();
        }
    }
    println!(
        "congress: loaded {} edits of {} people; {refused} impossible terms refused",
        edits.len(),
        loader.people.len()
    );
    compare(&app, &edits, &positions, &loader).await;
    resolve_phones(client, &edits, &loader).await;
    app.assert_verified().await;
}

/// Asks who had each phone number at every instant at which it gained or lost a holder.
async fn resolve_phones(client: &Client, edits: &[Edit], loader: &Loader<'_>) {
    let spans = file::phone_spans(edits, |time| instant(time).0);
    let mut by_holders = [0; 3];
    for (number, spans) in &spans {
        let edges =
            spans.iter().flat_map(|span| [span.from, span.until]).filter(|at| *at != i64::MAX);
        for at in edges.unique() {
            let holders = spans.iter().filter(|span| (span.from..span.until).contains(&at));
            let expected =
                holders.map(|span| id(&loader.people[span.holder])).unique().sorted().collect_vec();
            let path = format!(
                "/people/resolve?kind=phone&value=%2B1{number}&as_of={}",
                kith_domain::Instant(at)
            );
            let found = client.get(&path).await.ok();
            let candidates =
                found["candidates"].as_array().unwrap().iter().map(id).sorted().collect_vec();
            let class = expected.len().min(2);
            let status = ["unresolved", "matched", "ambiguous"][class];
            assert_eq!((&found["status"], candidates), (&json!(status), expected), "{path}");
            by_holders[class] += 1;
        }
    }
    let [vacant, matched, shared] = by_holders;
    println!(
        "congress: {} phones resolve as the file says: {matched} times to their one holder, \
         {vacant} to nobody, and {shared} to all of several",
        spans.len()
    );
}

/// The first or last day of one of a legislator's terms, or another day in the year of such a day.
fn random_day(records: &Records, who: &str, random: &mut StdRng) -> String {
    let bounds = records.0[who].values().flat_map(|value| [&value["start"], &value["end"]]);
    let bound = bounds.filter_map(Value::as_str).choose(random).unwrap_or("2000-01-01");
    match random.random_bool(0.3) {
        true => bound.to_owned(),
        false => format!("{}-{:02}-15", &bound[..4], random.random_range(1..=12)),
    }
}

/// At random cutoffs and days, compares the terms of office in the file with those that HTTP and a
/// fold of the log give. `positions` has the log position after each edit.
async fn compare(app: &App, edits: &[Edit], positions: &[i64], loader: &Loader<'_>) {
    let mut random = StdRng::seed_from_u64(1789);
    let cutoffs = (0..CLOCK_PAIRS).map(|_| random.random_range(0..edits.len())).sorted();
    let mut events = app.events().await.into_iter().peekable();
    let mut records = Records::default();
    let mut applied = 0;
    let mut fold = Fold::new(Position(0));
    let mut terms_compared = 0;
    let mut rosters = 0;
    for (pair, line) in cutoffs.enumerate() {
        edits[applied..=line].iter().for_each(|edit| records.apply(edit));
        applied = line + 1;
        fold.cutoff = Position(positions[line]);
        while let Some(event) = events.next_if(|event| event.envelope.position <= fold.cutoff) {
            fold.apply(&event).unwrap();
        }
        // The question is about the legislator who was just edited, or about a random one.
        let anyone = *records.0.keys().choose(&mut random).unwrap();
        let who = if random.random() { &*edits[line].bioguide } else { anyone };
        let day = random_day(&records, who, &mut random);
        let clocks = format!("as_of={day}&known_position={}", fold.cutoff);
        let person = id(&loader.people[who]);
        let question = Question {
            as_of: instant(&day),
            ceiling: Sensitivity::Restricted,
            person: person.parse().ok(),
            include_inactive: false,
        };
        let expected = records.terms(who, &day).into_iter().sorted().collect_vec();
        let served = app.owner.all(&format!("/people/{person}/relationships?{clocks}")).await;
        let folded = json!(fold.account(&question).unwrap().assertions);
        assert_eq!(term_lines(&served), expected, "HTTP, {who}, {clocks}");
        assert_eq!(term_lines(folded.as_array().unwrap()), expected, "fold, {who}, {clocks}");
        terms_compared += expected.len();
        if pair % 20 == 0 {
            let expected =
                records.0.keys().flat_map(|who| records.terms(who, &day)).sorted().collect_vec();
            let served =
                app.owner.all(&format!("/memories?predicate=employment&limit=100&{clocks}")).await;
            let folded =
                json!(fold.account(&Question { person: None, ..question }).unwrap().assertions);
            assert_eq!(term_lines(&served), expected, "HTTP, everyone, {clocks}");
            assert_eq!(
                term_lines(folded.as_array().unwrap()),
                expected,
                "fold, everyone, {clocks}"
            );
            terms_compared += expected.len();
            rosters += 1;
        }
    }
    assert!(terms_compared > CLOCK_PAIRS / 2, "the pairs asked about too few terms");
    println!(
        "congress: HTTP and the fold agree with the file at {CLOCK_PAIRS} pairs of clocks \
         ({rosters} also for everyone; {terms_compared} terms in all)"
    );
}
