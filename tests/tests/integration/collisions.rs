//! The collision suite: fictional, model-labelled cases in `data/collisions.jsonl`, each played in
//! every order of arrival. It runs on the pure domain, and needs no database.

use itertools::Itertools;
use kith_domain::{
    Actor, Context, Id, Instant, Sensitivity, State, View, command::Command, decide,
    erasure::Secret, identity::duplicates, record::Mention,
};
use serde_json::{Value, json};

struct Memory {
    state: State,
    now: Instant,
}

impl Memory {
    fn view(&self) -> View<'_> {
        View::of(&self.state, Sensitivity::Restricted)
    }

    fn decide(&mut self, command: Command) -> Option<Id> {
        self.now = self.now.plus_minutes(1);
        let context = Context {
            viewer: kith_domain::Viewer::OPERATOR,
            actor: Actor::OPERATOR,
            ceiling: Sensitivity::Restricted,
            now: self.now,
            seed: 1,
            secret: Secret([0; 32]),
        };
        decide(&mut self.state, context, &command).ok()?.outcome.id()
    }

    fn write(&mut self, command: Value) -> Option<Id> {
        self.decide(serde_json::from_value(command).unwrap())
    }

    /// Returns the person or the source that an arrival made, unless it was refused.
    fn arrive(&mut self, arrival: &Value) -> Option<Id> {
        let name = &arrival["name"];
        let endpoint = ["email", "phone", "handle"]
            .into_iter()
            .find_map(|kind| Some((kind, arrival[kind].as_str()?)));
        let (role, mention) = match (arrival["via"].as_str().unwrap(), endpoint) {
            ("organization", _) => {
                return self.write(json!({ "create_organization": { "name": name } }));
            }
            ("owner", _) => {
                let identifier = |(kind, value)| {
                    json!({
                        "kind": kind, "value": value, "namespace": arrival["namespace"],
                        "valid_from": arrival["at"], "valid_to": arrival["until"],
                    })
                };
                let identifiers = Vec::from_iter(endpoint.map(identifier));
                return self.write(json!({ "create_person": { "display_name": name, "identifiers": identifiers } }));
            }
            (via, Some((kind, value))) => {
                let (author, role) =
                    if via == "sent" { ("owner", "recipient") } else { ("other", "sender") };
                (
                    author,
                    json!({ "quote": value, "kind": kind, "namespace": arrival["namespace"], "name": name, "role": role }),
                )
            }
            (_, None) => ("owner", json!({ "quote": name, "tied_to_owner": true })),
        };
        let text = format!("{} {}", name.as_str().unwrap_or(""), endpoint.unwrap_or_default().1);
        self.write(json!({ "create_source": {
            "conversation": "only", "key": self.now.to_string(), "role": role, "sent_at": arrival["at"],
            "text": text, "mentions": [mention],
        }}))
    }

    /// The person whom an arrival ended up as.
    fn person(&self, made: Id) -> Option<Id> {
        let mentioned = self
            .state
            .referrers::<Mention>(made)
            .into_iter()
            .find(|mention| mention.source == made);
        let person = mentioned.map_or(Some(made), |mention| mention.resolution.person)?;
        self.view().get::<kith_domain::record::Person>(person).map(|_| self.view().survivor(person))
    }
}

/// Plays one order, and says what is wrong with the result.
fn faults(case: &Value, order: &[usize]) -> Vec<String> {
    let mut memory = Memory { state: State::complete(), now: "2026-01-01".parse().unwrap() };
    memory.decide(Command::OpenSpace);
    let owner = &case["owner"];
    let arrivals = case["arrivals"].as_array().unwrap();
    let addresses = Vec::from_iter(owner["email"].as_str().map(|value| json!({ "value": value })));
    let names = Vec::from_iter(owner["name"].as_str());
    memory.write(json!({ "update_owner": { "names": names, "addresses": addresses, "country": owner["country"] } })).unwrap();
    let mut made = vec![None; arrivals.len()];
    order.iter().for_each(|at| made[*at] = memory.arrive(&arrivals[*at]));
    let proposals = duplicates::find(memory.view(), &Default::default());
    memory.decide(Command::Dedupe(proposals));

    let person = |at: usize| memory.person(made[at]?);
    let same = |a: usize, b: usize| person(a).is_some() && person(a) == person(b);
    let mixed = (0..arrivals.len())
        .tuple_combinations()
        .filter(|(a, b)| same(*a, *b) && arrivals[*a]["who"] != arrivals[*b]["who"]);
    let admitted =
        (0..arrivals.len()).filter(|at| arrivals[*at]["who"] == "nobody" && person(*at).is_some());
    let linked: Vec<(usize, usize)> =
        serde_json::from_value(case["linked"].clone()).unwrap_or_default();
    (mixed.map(|pair| format!("false merge of {pair:?}")))
        .chain(admitted.map(|at| format!("{at} is no person")))
        .chain(
            linked
                .into_iter()
                .filter(|(a, b)| !same(*a, *b))
                .map(|pair| format!("{pair:?} not linked")),
        )
        .collect()
}

#[test]
fn no_order_of_arrival_gives_a_false_merge() {
    let cases = include_str!("../../data/collisions.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases = cases.collect_vec();
    assert!(cases.len() >= 100);
    let failed = cases.iter().filter_map(|case| {
        let count = case["arrivals"].as_array().unwrap().len();
        let (faults, order) = (0..count)
            .permutations(count)
            .map(|order| (faults(case, &order), order))
            .find(|(faults, _)| !faults.is_empty())?;
        Some(format!("{} in order {order:?}: {}", case["name"], faults.join("; ")))
    });
    let failed = failed.collect_vec();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}
