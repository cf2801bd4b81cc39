//! The digest of a contact card. It is a stored format, as `crate::digest` explains, and so is the
//! tidying that comes before it.
//!
//! The parts are the word `card`, the word `firm` or `person`, the name, organization, title,
//! birthday and note, and then four lists: other names, addresses in lower case, numbers without
//! their punctuation, and related names as `relation:name`. A list is its length followed by its
//! items in order of their bytes. The last part is the card's id, or is empty if the card has an
//! address or a number.

use itertools::Itertools;
use kith_domain::command::Contact;

use crate::digest::Digest;

pub fn card_digest(contact: &Contact) -> String {
    let mut digest = Digest::default();
    digest.add("card").add(if contact.is_organization { "firm" } else { "person" });
    let Contact { name, organization, title, birthday, note, .. } = contact;
    for text in [name, organization, title, birthday, note] {
        digest.add(text.as_deref().unwrap_or_default());
    }
    let related = contact.related.iter().map(|one| format!("{}:{}", one.relation, one.name));
    add_list(&mut digest, contact.other_names.iter().cloned());
    add_list(&mut digest, contact.emails.iter().map(|email| email.to_lowercase()));
    add_list(&mut digest, contact.phones.iter().map(|phone| without_punctuation(phone)));
    add_list(&mut digest, related);
    // Another app gives the same card another id. The id therefore counts only where it may be all
    // that tells two people of one name apart.
    let needs_id = contact.emails.is_empty() && contact.phones.is_empty();
    digest.add(contact.uid.as_deref().filter(|_| needs_id).unwrap_or_default()).finish()
}

fn add_list(digest: &mut Digest, items: impl Iterator<Item = String>) {
    let items = items.sorted().dedup().collect_vec();
    digest.add(items.len().to_string());
    for item in items {
        digest.add(item);
    }
}

fn without_punctuation(phone: &str) -> String {
    phone.chars().filter(|c| c.is_alphanumeric() || *c == '+').collect()
}

#[cfg(test)]
mod tests {
    use kith_domain::command::RelatedName;

    use super::*;

    #[test]
    fn the_bytes_behind_a_digest_never_change() {
        let contact = Contact {
            uid: Some("card-7".into()),
            name: Some("Ines Falk".into()),
            other_names: vec!["Nessa".into()],
            emails: vec!["Ines@work.example".into(), "falk@home.example".into()],
            phones: vec!["+44 (7700) 900-100".into()],
            organization: Some("Norvik".into()),
            title: Some("Pilot".into()),
            is_organization: false,
            birthday: Some("--05-03".into()),
            related: vec![RelatedName { name: "Bo Falk".into(), relation: "son".into() }],
            note: Some("Sails.".into()),
        };
        let bytes = "card|person|InesFalk|Norvik|Pilot|--05-03|Sails.|1|Nessa|2|falk@home.example|\
            ines@work.example|1|+447700900100|1|son:BoFalk||";
        let hash = |bytes: &str| blake3::hash(bytes.replace('|', "\0").as_bytes()).to_string();
        assert_eq!(card_digest(&contact), hash(bytes));
        let firm = Contact {
            uid: contact.uid,
            organization: contact.organization,
            is_organization: true,
            ..Contact::default()
        };
        assert_eq!(card_digest(&firm), hash("card|firm||Norvik||||0|0|0|0|card-7|"));
    }
}
