//! Identity on the names and addresses of SymPy's contributors, whose maintainers' `.mailmap`
//! says who is who. Each pair arrives as mail from the owner, on its first date.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{App, Client, SPACE, id, mail};

struct Row {
    name: String,
    address: String,
    date: String,
    /// The canonical name and address.
    who: (String, String),
}

fn read(path: &Path) -> Vec<Row> {
    let text =
        std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let row = |line: &str| {
        let cell = line.split('\t').map(str::to_owned).collect_vec();
        Row {
            name: cell[0].clone(),
            address: cell[1].clone(),
            date: cell[5].clone(),
            who: (cell[2].clone(), cell[3].clone()),
        }
    };
    text.lines().skip(1).map(row).sorted_by_key(|row| row.date.clone()).collect()
}

/// Prints a share, and holds it to its floor.
fn report(what: &str, hits: usize, total: usize, floor: f64) {
    let share = 100.0 * hits as f64 / total as f64;
    println!("sympy: {what}: {share:.1}% ({hits} of {total})");
    assert!(share >= floor, "{what} is below {floor}%");
}

/// Sends the rows, and returns each one's mention as it was first resolved. Null if it was refused.
async fn send(client: &Client, rows: &[Row]) -> Vec<Value> {
    let mut mentions = Vec::new();
    for row in rows {
        let reply =
            client.post("/sources", mail("owner", &row.name, &row.address, &row.date)).await;
        assert!(reply.is_ok() || reply.status == 400, "{reply:?}");
        mentions.push(reply.body["mentions"][0].clone());
    }
    mentions
}

pub async fn run(program: &Path, path: &Path) {
    let rows = read(path);
    let app = App::start(program).await;
    let mentions = send(&app.owner, &rows).await;
    let holders = rows
        .iter()
        .map(|row| (row.address.to_lowercase(), &row.who))
        .unique()
        .map(|(address, _)| address)
        .counts();
    // An entry stands for whoever's mail created it.
    let mut truth = HashMap::new();
    let mut seen = HashSet::new();
    let mut links = 0;
    let mut right = 0;
    let mut resolvable = 0;
    let mut found = 0;
    for (row, mention) in rows.iter().zip(&mentions) {
        let person = mention["person_id"].as_str();
        let is_link = person.is_some_and(|person| truth.contains_key(person));
        let is_right = person
            .is_some_and(|person| *truth.entry(person.to_owned()).or_insert(&row.who) == &row.who)
            && is_link;
        // Resolvable: the address was seen before, and only ever belongs to this person.
        let is_resolvable =
            !seen.insert(row.address.to_lowercase()) && holders[&row.address.to_lowercase()] == 1;
        links = links + usize::from(is_link);
        right = right + usize::from(is_right);
        resolvable = resolvable + usize::from(is_resolvable);
        found = found + usize::from(is_resolvable && is_right);
    }
    report("automatic-link precision", right, links, 99.5);
    report("recall on resolvable pairs", found, resolvable, 90.0);
    let abstained = mentions.iter().filter(|mention| mention["person_id"].is_null());
    let reasons = abstained.map(|mention| mention["reason"].as_str().unwrap_or("refused")).counts();
    let total: usize = reasons.values().sum();
    println!(
        "sympy: abstentions: {total} of {} {:?}",
        rows.len(),
        reasons.iter().sorted().collect_vec()
    );

    let space = app.space_id(SPACE).await;
    let pass = app.kith.dedupe(space).await.unwrap().body;
    assert!(pass.merged.is_empty(), "nothing is decisive before the owner has given an address");
    let who = |person: kith_domain::Id| truth[&person.to_string()];
    let correct = pass
        .suggested
        .iter()
        .filter(|pair| who(pair.source.id) == who(pair.target.id))
        .collect_vec();
    report("suggestion precision", correct.len(), pass.suggested.len(), 85.0);
    // Each of a person's entries but one is a duplicate, and is found if it is offered for merging.
    let duplicates = truth.len() - truth.values().unique().count();
    report(
        "suggestion recall",
        correct.iter().unique_by(|pair| pair.source.id).count(),
        duplicates,
        55.0,
    );

    // The owner now enters everyone under their canonical name and address.
    for who in rows.iter().map(|row| &row.who).unique() {
        let person =
            json!({ "display_name": who.0, "identifiers": [{ "kind": "email", "value": who.1 }] });
        let reply = app.owner.post("/people", person).await;
        truth.extend(reply.is_ok().then(|| (id(&reply.body), who)));
    }
    let merged = app.kith.dedupe(space).await.unwrap().body.merged;
    let who = |person: Option<kith_domain::Id>| truth[&person.unwrap().to_string()];
    let right = merged.iter().filter(|merge| who(merge.source_id) == who(merge.target_id)).count();
    report("automatic-merge precision, once the owner gives addresses", right, merged.len(), 99.5);
    app.assert_verified().await;
}
