//! Reads the edit history of US legislators' records, and works out the expected answers from that
//! file alone. Nothing here uses Kith's code.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

/// One change to one field of a legislator's record.
#[derive(Deserialize)]
pub struct Edit {
    pub recorded_at: String,
    /// The legislator's id in the Biographical Directory of Congress.
    pub bioguide: String,
    /// The field that changed, such as `name`, `phone` or one that starts with `term:`.
    pub key: Option<String>,
    /// The field's new value, or null if it was removed.
    pub value: Value,
}

/// Reads a gzipped file with one edit on each line.
pub fn read(path: &Path) -> Vec<Edit> {
    let file = File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let lines = BufReader::new(GzDecoder::new(file)).lines();
    let edits = lines.map(|line| serde_json::from_str::<Edit>(&line.unwrap()).unwrap());
    // An empty string counts as removing the field.
    let cleared =
        |edit: Edit| if edit.value == "" { Edit { value: Value::Null, ..edit } } else { edit };
    edits.filter(|edit| edit.key.is_some()).map(cleared).collect()
}

impl Edit {
    /// The field that changed. `read` drops the edits that have none.
    pub fn key(&self) -> &str {
        self.key.as_deref().unwrap()
    }

    /// Whether the edit is an impossible term of office, which Kith must refuse.
    pub fn ends_before_it_starts(&self) -> bool {
        self.key().starts_with("term:") && self.value["end"].as_str() < self.value["start"].as_str()
    }
}

/// The official full name, or else the parts of the name joined.
pub fn full_name(name: &Value) -> String {
    let parts = ["first", "middle", "last", "suffix"].map(|part| name[part].as_str());
    let joined = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    name["official_full"].as_str().unwrap_or(&joined).trim().to_owned()
}

/// The chamber in which a term was served.
pub fn chamber(term: &Value) -> &'static str {
    if term["type"] == "sen" { "Senate" } else { "House" }
}

/// The state, district and party of a term.
pub fn seat(term: &Value) -> String {
    let parts = ["state", "district", "party"].map(|part| term[part].as_str());
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The fields of each legislator, by Bioguide id, as they stand after some of the edits.
#[derive(Default)]
pub struct Records<'a>(pub BTreeMap<&'a str, BTreeMap<&'a str, &'a Value>>);

impl<'a> Records<'a> {
    /// Applies the next edit. An impossible term is ignored.
    pub fn apply(&mut self, edit: &'a Edit) {
        let record = self.0.entry(&edit.bioguide).or_default();
        if edit.value.is_null() {
            record.remove(edit.key());
        } else if !edit.ends_before_it_starts() {
            record.insert(edit.key(), &edit.value);
        }
    }

    /// One line for each of a legislator's terms that may hold on a day.
    pub fn terms(&self, bioguide: &str, day: &str) -> Vec<String> {
        let record = &self.0[bioguide];
        let terms = record.iter().filter(|(key, _)| key.starts_with("term:"));
        let line = |(_, term): (_, &&Value)| {
            let start = term["start"].as_str()?;
            let end = term["end"].as_str()?;
            let holds = if day == start || day == end { "maybe" } else { "yes" };
            let name = full_name(record["name"]);
            let chamber = chamber(term);
            let seat = seat(term);
            (start..=end)
                .contains(&day)
                .then(|| format!("{name}|{chamber}|{seat}|{start}|{end}|{holds}"))
        };
        terms.filter_map(line).collect()
    }
}

/// A period in which a legislator had a phone number. `until` is exclusive.
pub struct PhoneSpan<'a> {
    pub holder: &'a str,
    pub from: i64,
    pub until: i64,
}

/// The spans of each number, by its digits. A number is held from its edit until the next one.
pub fn phone_spans(
    edits: &[Edit],
    time: impl Fn(&str) -> i64,
) -> BTreeMap<String, Vec<PhoneSpan<'_>>> {
    let phones: Vec<&Edit> = edits.iter().filter(|edit| edit.key() == "phone").collect();
    let mut spans: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, edit) in phones.iter().enumerate() {
        let Some(number) = edit.value.as_str() else { continue };
        let next = phones[at + 1..].iter().find(|next| next.bioguide == edit.bioguide);
        let from = time(&edit.recorded_at);
        let until = next.map_or(i64::MAX, |next| time(&next.recorded_at));
        let digits = number.chars().filter(char::is_ascii_digit).collect();
        spans.entry(digits).or_default().push(PhoneSpan { holder: &edit.bioguide, from, until });
    }
    spans
}
