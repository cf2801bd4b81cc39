//! Whom cards are for.

use serde_json::json;

use super::{card, mail};
use crate::{
    command::{Contact, ImportOutcome},
    identity::{Reference, duplicates, enrolment::name_label, resolve},
    normalise,
    record::{Participant, Party, Person},
    test_space::TestSpace,
};

const LANDLINE: &str = "+442079460555";

/// Imports each of some address books in turn, and checks who is in the directory.
#[track_caller]
fn check(books: &[&[Contact]], expected: &[&str]) {
    let mut space = TestSpace::new();
    books.iter().for_each(|book| _ = space.import_cards(book));
    assert_eq!(space.directory(), expected);
}

fn resolved(space: &TestSpace, value: &str) -> Option<String> {
    let label = normalise::contact(value, None).or(name_label(value)).unwrap();
    let at = "2020-01-01".parse().unwrap();
    let reference = Reference { label: &label, name: None, at, mention: None };
    resolve(space.view(), &reference).person.map(|id| space.name_of(Party::Person(id)))
}

#[test]
fn every_name_address_and_number_on_a_card_resolves() {
    let mut space = TestSpace::new();
    let ana = card("Ana Ruiz", "ana@example.org a.ruiz@example.net +447700900123");
    let ana = Contact { other_names: vec!["Ana Lind".into()], ..ana };

    assert_eq!(space.import_cards(std::slice::from_ref(&ana)), [ImportOutcome::Imported]);
    assert_eq!(space.import_cards(&[ana]), [ImportOutcome::Duplicate]);

    for value in ["Ana Ruiz", "Ana Lind", "ana@example.org", "a.ruiz@example.net", "+447700900123"]
    {
        assert_eq!(resolved(&space, value).as_deref(), Some("Ana Ruiz"), "{value}");
    }
}

#[test]
fn shared_addresses_and_shared_names_do_not_make_one_person() {
    let both = ["Ana Ruiz", "Bo Ruiz"];
    for shared in [LANDLINE, "home@example.org"] {
        check(&[&[card("Ana Ruiz", shared), card("Bo Ruiz", shared)]], &both);
        check(&[&[card("Ana Ruiz", shared)], &[card("Bo Ruiz", shared)]], &both);
    }
    let twice = ["Ana Ruiz", "Ana Ruiz"];
    let ana = |addresses: &str| card("Ana Ruiz", addresses);
    check(&[&[ana("a@example.org")], &[ana("b@example.org")]], &twice);
    check(&[&[ana("").born("--01-02"), ana("").born("--03-04")]], &twice);
    check(&[&[ana("").with_id("1")], &[ana("").with_id("2")]], &twice);
    let at_the_switchboard = |mailbox| ana(&format!("{mailbox}@example.org {LANDLINE}"));
    check(&[&[at_the_switchboard("a"), at_the_switchboard("b")]], &twice);
    let plumber = ana("+447700900123").working_at("Pipes", "Plumber");
    check(&[&[plumber], &[ana("").working_at("Norvik", "Director")]], &twice);
    check(&[&[ana("").born("--01-02")], &[ana("").born("--03-04")]], &twice);
    let one_id = [card("Ana Ruiz", "").with_id("1"), card("Bo Ruiz", "").with_id("1")];
    check(&[&one_id], &both);
}

#[test]
fn an_edited_card_is_for_the_same_person() {
    let ana = |addresses: &str| card("Ana Ruiz", addresses);
    check(&[&[ana("a@example.org")], &[ana("a@example.org b@example.org")]], &["Ana Ruiz"]);
    check(&[&[ana("")], &[ana("b@example.org")]], &["Ana Ruiz"]);
    let married = card("Ana Lind", "b@example.org").with_id("1");
    check(&[&[ana("a@example.org").with_id("1")], &[married]], &["Ana Lind"]);
}

#[test]
fn a_firm_or_the_owner_is_no_person_but_the_owners_household_is() {
    let firm = Contact { is_organization: true, ..card("Norvik", LANDLINE) };
    check(&[&[firm, card("Larkfield Ltd.", "+442079460556")]], &[]);
    check(&[&[card("Vi Marsh", "vi@example.org"), card("Vi Marsh", "old@example.org")]], &[]);
    check(&[&[card("Tom Marsh", "+442079460100"), card("Mum", "")]], &["Mum", "Tom Marsh"]);
}

#[test]
fn a_card_names_its_correspondents_and_adopts_their_mail() {
    let mut space = TestSpace::new();
    space.import_items(vec![
        mail("vi@example.org", "aruiz@example.org"),
        mail("vi@example.org", "ana77@example.net"),
        mail("blund@example.org", "vi@example.org"),
    ]);
    assert_eq!(space.directory(), ["ana77", "aruiz"]);

    let ana = card("Ana Ruiz", "aruiz@example.org ana77@example.net");
    space.import_cards(&[ana, card("Bo Lund", "blund@example.org")]);
    space.import_items(vec![mail("ana77@example.net", "vi@example.org")]);

    assert_eq!(space.directory(), ["Ana Ruiz", "Bo Lund"]);
    let participants = space.state.all::<Participant>();
    let names: Vec<_> = participants.iter().map(|one| space.name_of(one.party)).collect();
    assert_eq!(names, ["Ana Ruiz", "Ana Ruiz", "Bo Lund", "Ana Ruiz"]);
}

#[test]
fn a_changed_surname_on_one_mailbox_is_suggested_and_a_household_is_not() {
    for (later_name, suggestions) in [("Ana Lind", 1), ("Bo Ruiz", 0)] {
        let mut space = TestSpace::new();
        space.import_cards(&[card("Ana Ruiz", "ar77@example.org")]);
        space.import_cards(&[card(later_name, "ar77@example.org")]);

        let proposals = duplicates::find(space.view(), &Default::default());

        assert_eq!(proposals.iter().filter_map(|one| one.reason).count(), suggestions);
    }
}

#[test]
fn the_owners_card_leaves_the_directory_once_its_address_is_known_to_be_theirs() {
    let mut space = TestSpace::new();
    let own = card("Vera Lund", "vm@example.net +447700900999");
    space.import_cards(&[own, card("Tom Lund", "vm@example.net")]);
    assert_eq!(space.directory(), ["Tom Lund", "Vera Lund"]);

    let change = json!({ "names": ["Vera Lund"], "addresses": [{ "value": "vm@example.net" }] });
    space.write(json!({ "update_owner": change }));

    assert_eq!(space.directory(), ["Tom Lund"]);
}

#[test]
fn a_card_called_mum_joins_her_only_on_an_address_that_is_plainly_hers() {
    for (address, expected) in [
        ("helga.lund@example.org", &["Helga Lund"][..]),
        ("thelunds@example.org", &["Helga Lund", "Mum"]),
    ] {
        let mut space = TestSpace::new();
        let mut letter = mail("vi@example.org", address);
        letter.message.parties[1].name = Some("Helga Lund".into());
        space.import_items(vec![letter]);

        space.import_cards(&[card("Mum", address)]);

        assert_eq!(space.directory(), expected, "{address}");
    }
}

#[test]
fn mail_to_a_households_address_is_not_given_to_the_first_of_its_cards() {
    let mut space = TestSpace::new();
    space.import_items(vec![mail("vi@example.org", "ruizes@example.org")]);

    space.import_cards(&["Ana Ruiz", "Bo Ruiz"].map(|name| card(name, "ruizes@example.org")));

    assert_eq!(space.directory(), ["Ana Ruiz", "Bo Ruiz", "ruizes"]);
}

#[test]
fn a_card_neither_renames_whom_the_owner_named_nor_gives_back_a_retracted_address() {
    let mut space = TestSpace::new();
    space.import_cards(&[card("Ana Ruiz", "a@example.org").with_id("1")]);
    let ana = space.state.all::<Person>()[0].id();
    let address = space.view().identifiers_of(ana)[1].id();
    let change = json!({ "expected_revision": 1, "display_name": "Anita", "retract_identifier": { "id": address } });
    space.write(json!({ "update_person": { "id": ana, "change": change } }));

    space.import_cards(&[card("Ana Lind", "a@example.org").with_id("1")]);

    assert_eq!(space.directory(), ["Anita"]);
    assert_eq!(resolved(&space, "a@example.org"), None);
}

#[test]
fn cards_that_kith_exported_add_nobody() {
    let mut space = TestSpace::new();
    let namesakes = [space.person("Ana Ruiz"), space.person("Ana Ruiz")];
    space.person("Bo Lund");

    let exported = |id| Contact { uid: Some(format!("urn:uuid:{id}")), ..card("Ana Ruiz", "") };
    space.import_cards(&[exported(namesakes[0]), exported(namesakes[1]), card("Bo Lund", "")]);

    assert_eq!(space.directory(), ["Ana Ruiz", "Ana Ruiz", "Bo Lund"]);
}
