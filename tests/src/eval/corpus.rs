//! Loads the model-labelled scenarios in `tests/data/scenarios`.

use std::path::Path;

use kith_domain::record::Author;
use serde::Deserialize;

/// One conversation, which is scored in a memory of its own.
#[derive(Deserialize)]
pub struct Scenario {
    pub id: String,
    pub turns: Vec<Turn>,
}

/// One message of a scenario.
#[derive(Deserialize)]
pub struct Turn {
    pub role: Author,
    pub author: Option<String>,
    pub sent_at: String,
    pub text: String,
    /// What should be formed from the message.
    #[serde(default)]
    pub expect: Vec<Label>,
}

/// A claim that a turn makes. A party is `owner`, or a name as the turn writes it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Label {
    pub kind: String,
    pub quote: String,
    /// Whether the claim may be left out. Forming it is still counted as right.
    pub optional: bool,
    #[serde(alias = "debtor", alias = "name")]
    pub subject: Option<String>,
    #[serde(alias = "beneficiary")]
    pub object: Option<String>,
    pub participants: Vec<String>,
    /// A predicate, a commitment's act or new state, or an interaction's kind.
    #[serde(alias = "predicate", alias = "act", alias = "state", alias = "type")]
    pub sort: Option<String>,
    pub category: Option<String>,
    /// Words of which the formed statement must have at least half.
    pub keywords: Vec<String>,
    /// Whether the turn says that the claim is no longer true.
    pub ended: bool,
    #[serde(alias = "valid_from", alias = "due", alias = "occurred_at")]
    pub date: Option<String>,
    pub valid_to: Option<String>,
}

/// A set of scenarios that is scored together.
pub struct Corpus {
    pub name: String,
    /// The start of a hash of the files, which shows whether two scores are of the same data.
    pub digest: String,
    pub scenarios: Vec<Scenario>,
}

/// Loads the files whose names begin with `name`, as one corpus.
pub fn load(name: &str) -> Corpus {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/scenarios");
    let mut files: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.file_name().unwrap().to_str().unwrap().starts_with(name));
    files.sort();
    assert!(!files.is_empty(), "no corpus is named {name}");
    let text: String = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    Corpus {
        name: name.into(),
        digest: blake3::hash(text.as_bytes()).to_hex()[..12].into(),
        scenarios: text.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
    }
}
