//! What the label of a related name, such as "mother" or "manager", says of the two people.

use crate::{
    assertions::compose::relationship_claim,
    record::{Claim, Party, Predicate},
};

/// The labels by which the related person is the subject of each predicate: a "mother" is a parent
/// of the card's person. They are those of Apple, Google, Android, Outlook and vCard 4.
const LABELS: &[(Predicate, &[&str])] = &[
    (Predicate::Parent, &["parent", "mother", "father", "mum", "mom", "dad"]),
    (Predicate::Child, &["child", "children", "son", "daughter"]),
    (Predicate::Sibling, &["sibling", "brother", "sister"]),
    (Predicate::Spouse, &["spouse", "wife", "husband"]),
    (Predicate::Partner, &["partner", "domestic partner", "girlfriend", "boyfriend", "sweetheart"]),
    (Predicate::Friend, &["friend"]),
    (Predicate::Colleague, &["colleague", "co worker", "coworker"]),
    (Predicate::Relative, &["relative", "kin"]),
];

/// The labels by which the card's person is the subject: they report to their "manager".
const REVERSED_LABELS: &[(Predicate, &[&str])] = &[
    (Predicate::ReportsTo, &["manager", "boss", "supervisor"]),
    (Predicate::IntroducedBy, &["referred by", "introduced by"]),
];

/// The words that make any label one for a relative, as in "great aunt" or "sister in law".
const KIN_WORDS: &[&str] = &[
    "aunt",
    "uncle",
    "cousin",
    "niece",
    "nephew",
    "law",
    "grandparent",
    "grandmother",
    "grandfather",
    "grandchild",
    "grandson",
    "granddaughter",
    "stepmother",
    "stepfather",
    "stepparent",
    "stepson",
    "stepdaughter",
    "stepchild",
    "stepbrother",
    "stepsister",
];

/// The words that narrow a label and leave its predicate, as in "younger sister".
const NARROWING: &[&str] = &["elder", "eldest", "older", "younger", "youngest", "twin", "best"];

/// Builds the claim that `related` is the `relation` of a card's `person`. A label that is not known
/// gives a tie of the kind `other`, with the label as its qualifier.
pub fn claim(person: Party, relation: &str, related: Party) -> Claim {
    let spaced = relation.to_lowercase().replace(['-', '_'], " ");
    let words: Vec<&str> = spaced.split(' ').filter(|word| !NARROWING.contains(word)).collect();
    let label = words.join(" ");
    let find = |table: &[(Predicate, &[&str])]| {
        let row = table.iter().find(|(_, labels)| labels.contains(&label.as_str()));
        row.map(|(predicate, _)| *predicate)
    };
    if let Some(predicate) = find(REVERSED_LABELS) {
        return relationship_claim(person, predicate, related, None);
    }
    let is_kin = words.iter().any(|word| KIN_WORDS.contains(word));
    let predicate = find(LABELS).or(is_kin.then_some(Predicate::Relative));
    let predicate = predicate.unwrap_or(Predicate::Other);
    let says_more = !["", "children", predicate.into()].contains(&relation);
    relationship_claim(related, predicate, person, says_more.then(|| relation.to_owned()))
}
