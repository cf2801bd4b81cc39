//! Writing people out as vCard or CSV, in forms that other address books and Kith itself read.

use calcard::vcard::{
    VCard, VCardEntry, VCardParameter, VCardParameterName, VCardParameterValue, VCardProperty,
    VCardValue, VCardVersion,
};
use itertools::Itertools;
use kith_domain::command::Contact;

use super::{
    birthday::APPLE_NO_YEAR,
    name::given_and_family,
    sheet::{formula::guard, layout::SEPARATOR},
};

/// These are Google's headers, apart from the last.
const HEADERS: [&str; 13] = [
    "Name",
    "Given Name",
    "Family Name",
    "Nickname",
    "E-mail 1 - Value",
    "Phone 1 - Value",
    "Organization 1 - Name",
    "Organization 1 - Title",
    "Birthday",
    "Relation 1 - Type",
    "Relation 1 - Value",
    "Notes",
    "UID",
];

/// Writes people as vCard 3.0, which phones and mail programs read more widely than version 4.
pub fn write_vcards(people: &[Contact]) -> String {
    let mut text = String::new();
    for person in people {
        let card = VCard { entries: properties(person) };
        card.write_to(&mut text, VCardVersion::V3_0).expect("a string takes any text");
    }
    text
}

fn property(name: VCardProperty, value: &str) -> VCardEntry {
    VCardEntry::new(name).with_value(VCardValue::Text(value.to_owned()))
}

fn properties(person: &Contact) -> Vec<VCardEntry> {
    let name = person.name.as_deref().unwrap_or_default();
    let (given, family) = given_and_family(name);
    let parts = [family, given, "", "", ""].map(|part| VCardValue::Text(part.to_owned()));
    let mut entries = vec![
        property(VCardProperty::Fn, name),
        VCardEntry::new(VCardProperty::N).with_values(parts.into()),
    ];
    for (name, values) in [
        (VCardProperty::Nickname, &person.other_names[..]),
        (VCardProperty::Email, &person.emails),
        (VCardProperty::Tel, &person.phones),
        (VCardProperty::Org, person.organization.as_slice()),
        (VCardProperty::Title, person.title.as_slice()),
        (VCardProperty::Note, person.note.as_slice()),
        (VCardProperty::Uid, person.uid.as_slice()),
    ] {
        entries.extend(values.iter().map(|value| property(name.clone(), value)));
    }
    entries.extend(person.birthday.as_deref().map(birthday));
    for (index, related) in person.related.iter().enumerate() {
        for (name, value) in [("X-ABRELATEDNAMES", &related.name), ("X-ABLabel", &related.relation)]
        {
            let entry = property(VCardProperty::Other(name.to_owned()), value);
            entries.push(entry.with_group(Some(format!("item{}", index + 1))));
        }
    }
    entries
}

/// Version 3 has no date without a year, so such a birthday is written as Apple writes it.
fn birthday(date: &str) -> VCardEntry {
    let Some(day) = date.strip_prefix("--") else { return property(VCardProperty::Bday, date) };
    let marker = VCardParameter::new(
        VCardParameterName::Other("X-APPLE-OMIT-YEAR".to_owned()),
        VCardParameterValue::Text(APPLE_NO_YEAR.to_string()),
    );
    property(VCardProperty::Bday, &format!("{APPLE_NO_YEAR}-{day}")).with_param(marker)
}

/// Writes people as CSV. No cell of it is a formula to a spreadsheet.
pub fn write_sheet(people: &[Contact]) -> String {
    // Without a byte order mark, Excel does not read the file as UTF-8.
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .terminator(csv::Terminator::CRLF)
        .from_writer("\u{feff}".as_bytes().to_vec());
    let rows = std::iter::once(HEADERS.map(str::to_owned)).chain(people.iter().map(cells));
    for row in rows {
        writer.write_record(row.map(guard)).expect("all rows have as many cells");
    }
    let bytes = writer.into_inner().expect("a vector takes any bytes");
    String::from_utf8(bytes).expect("all cells are text")
}

/// The cells of a person, in the order of [`HEADERS`].
fn cells(person: &Contact) -> [String; HEADERS.len()] {
    let name = person.name.as_deref().unwrap_or_default();
    let (given, family) = given_and_family(name);
    [
        name.to_owned(),
        given.to_owned(),
        family.to_owned(),
        person.other_names.join(SEPARATOR),
        person.emails.join(SEPARATOR),
        person.phones.join(SEPARATOR),
        person.organization.clone().unwrap_or_default(),
        person.title.clone().unwrap_or_default(),
        person.birthday.clone().unwrap_or_default(),
        person.related.iter().map(|one| &one.relation).join(SEPARATOR),
        person.related.iter().map(|one| &one.name).join(SEPARATOR),
        person.note.clone().unwrap_or_default(),
        person.uid.clone().unwrap_or_default(),
    ]
}

#[cfg(test)]
mod tests {
    use rand::{prelude::*, rngs::StdRng};

    use super::*;
    use crate::contacts::testing::{read, related};

    const WORDS: [&str; 18] = [
        "Ines",
        "Dr",
        "van",
        "Jr.",
        "Falk,",
        "Ås;",
        "高橋",
        "O'Hara",
        "\"Bo\"",
        "a\\n",
        "x:y",
        "=SUM(A1)",
        "+Vi",
        "-Al",
        "@tom",
        "'=Q",
        "'Liv",
        "END:VCARD",
    ];

    fn phrase(random: &mut StdRng, gap: &str) -> String {
        (0..random.random_range(2..12)).map(|_| WORDS.choose(random).unwrap()).join(gap)
    }

    fn person(random: &mut StdRng) -> Contact {
        let number: u16 = random.random();
        Contact {
            uid: Some(format!("urn:uuid:{number}")),
            name: Some(phrase(random, " ")),
            other_names: vec![phrase(random, " - "), phrase(random, " _")],
            emails: (0..number % 3).map(|index| format!("+o'{index}@post.example")).collect(),
            phones: (0..number % 4).map(|index| format!("+44 7700 90010{index}")).collect(),
            organization: random.random_bool(0.5).then(|| phrase(random, " & ")),
            title: random.random_bool(0.5).then(|| phrase(random, " ")),
            is_organization: false,
            birthday: ["--02-29", "1988-03-04"].get(usize::from(number % 3)).map(|&day| day.into()),
            related: ["", "parent"].map(|relation| related(relation, &phrase(random, " "))).into(),
            note: random.random_bool(0.5).then(|| phrase(random, "\n")),
        }
    }

    fn people(random: &mut StdRng) -> Vec<Contact> {
        (0..5).map(|_| person(random)).collect()
    }

    #[test]
    fn what_is_written_reads_back_the_same() {
        for seed in 0..100 {
            let people = people(&mut StdRng::seed_from_u64(seed));
            for text in [write_vcards(&people), write_sheet(&people)] {
                assert_eq!(read(&text).contacts, people, "seed {seed}");
            }
        }
    }

    #[test]
    fn no_cell_starts_as_a_formula() {
        let starts = ['=', '+', '-', '@', '\t', '\r'];
        let people =
            starts.map(|start| Contact { name: Some(format!("{start}A1")), ..Contact::default() });
        let text = write_sheet(&people);
        let rows = csv::Reader::from_reader(text.as_bytes()).into_records().flatten().collect_vec();
        assert_eq!(rows.len(), starts.len());
        assert!(rows.iter().flatten().all(|cell| !cell.starts_with(starts)));
    }

    #[test]
    fn damage_anywhere_causes_no_panic_and_spares_the_people_before_it() {
        for seed in 0..300 {
            let random = &mut StdRng::seed_from_u64(seed);
            let people = people(random);
            for write in [write_vcards, write_sheet] {
                let intact = write(&people[..1]).len();
                let mut bytes = write(&people).into_bytes();
                for _ in 0..30 {
                    let at = random.random_range(intact..bytes.len());
                    bytes[at] = *b"\"\\\r\n\t ,;:=.\xff\xc3\0".choose(random).unwrap();
                }
                bytes.truncate(random.random_range(intact..bytes.len()));
                assert_eq!(read(bytes).contacts[0], people[0], "seed {seed}");
            }
        }
    }
}
