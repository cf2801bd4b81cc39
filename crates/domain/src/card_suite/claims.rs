//! What cards claim.

use serde_json::json;

use super::card;
use crate::{
    command::{Command, Contact, NewRule, RuleStep},
    record::{Category, Source, Withholding},
    test_space::TestSpace,
};

fn ana() -> Contact {
    card("Ana Ruiz", "ana@example.org")
}

#[test]
fn an_edit_replaces_what_changed_and_repeats_nothing() {
    let mut space = TestSpace::new();
    let noted = Contact { note: Some("Keeps\nbees.".into()), ..ana() };
    let noted = noted.related_to("friend", "Bo Lund");
    space.import_cards(&[noted.clone().working_at("Norvik", "Clerk").born("--03-04")]);

    space.import_cards(&[noted.working_at("Larkfield", "Editor").born("1988-03-05")]);

    let expected = [
        "? > Ana Ruiz: friend",
        "Ana Ruiz: Keeps bees.",
        "Ana Ruiz > Larkfield: employment (Editor)",
        "Ana Ruiz: birthday 1988-03-05",
    ];
    assert_eq!(space.open_claims(), expected);
}

#[test]
fn a_card_does_not_override_the_owners_corrections() {
    let mut space = TestSpace::new();
    let first = ana().working_at("Norvik", "Clerk").born("--03-04");
    space.import_cards(std::slice::from_ref(&first));
    space.correct("employment", json!({ "operation": "reject" }));
    let replacement = json!({ "birthday": "--04-03" });
    space.correct("birthday", json!({ "operation": "correct", "replacement": replacement }));

    space.import_cards(&[first.clone().with_id("1")]);
    space.import_cards(&[first.born("--05-05")]);

    assert_eq!(space.open_claims(), ["Ana Ruiz: birthday --04-03"]);
}

#[test]
fn a_tie_is_the_right_way_round_even_if_the_other_card_comes_later() {
    for (relation, expected) in [
        ("mother", "Bo Lund > Ana Ruiz: parent (mother)"),
        ("child", "Ana Ruiz > Bo Lund: parent"),
        ("manager", "Ana Ruiz > Bo Lund: reports_to"),
        ("younger sister", "Bo Lund > Ana Ruiz: sibling (younger sister)"),
        ("mother-in-law", "Bo Lund > Ana Ruiz: relative (mother-in-law)"),
        ("dentist", "Bo Lund > Ana Ruiz: other (dentist)"),
    ] {
        let mut space = TestSpace::new();
        space.import_cards(&[ana().related_to(relation, "Bo Lund")]);
        space.import_cards(&[card("Bo Lund", "")]);
        assert_eq!(space.open_claims(), [expected]);
    }
}

#[test]
fn a_tie_on_both_cards_is_one_claim() {
    let mut space = TestSpace::new();
    let bo = card("Bo Lund", "").related_to("daughter", "Ana Ruiz");
    space.import_cards(&[ana().related_to("father", "Bo Lund"), bo]);
    assert_eq!(space.open_claims(), ["Bo Lund > Ana Ruiz: parent (father)"]);
}

#[test]
fn a_related_name_is_the_owner_or_a_known_person_only_by_a_full_name_that_nobody_shares() {
    for (name, expected) in
        [("Vi Marsh", "owner"), ("Vi", "?"), ("Bo", "?"), ("Cy Oak", "?"), ("Ana Ruiz", "?")]
    {
        let mut space = TestSpace::new();
        let namesakes = ["a@example.net", "b@example.net"].map(|address| card("Cy Oak", address));
        space.import_cards(&[&namesakes[..], &[card("Bo", "")]].concat());
        space.import_cards(&[ana().related_to("friend", name)]);
        assert_eq!(space.open_claims(), [format!("{expected} > Ana Ruiz: friend")], "{name}");
    }
}

#[test]
fn the_owners_card_gives_claims_about_the_owner() {
    let mut space = TestSpace::new();
    let own = card("Vi Marsh", "vi@example.org").related_to("mother", "Ana Ruiz");
    space.import_cards(&[own, ana()]);
    assert_eq!(space.open_claims(), ["Ana Ruiz > owner: parent (mother)"]);
}

#[test]
fn a_never_remember_rule_keeps_a_note_out_of_the_facts_and_out_of_search() {
    let mut space = TestSpace::new();
    space.decide(Command::Rule(RuleStep::Create(NewRule { category: Category::Fact }))).unwrap();

    space.import_cards(&[Contact { note: Some("Keeps bees.".into()), ..ana() }]);

    assert!(space.open_claims().is_empty());
    let withheld = space.state.all::<Withholding>()[0];
    let [start, end] = withheld.spans[0];
    assert_eq!(&space.get::<Source>(withheld.source).text[start..end], "Note: Keeps bees.");
}
