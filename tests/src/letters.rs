//! Fictional mail for tests, and importing it.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::{App, Client, Reply, SPACE, id};

pub const ME: &str = "Vi Tormar <vi@example.org>";

/// A message of the given day in January 2024. `more` is further header lines.
pub fn letter(day: usize, from: &str, to: &str, more: &str, body: &str) -> String {
    format!("From: {from}\nTo: {to}\nDate: {day} Jan 2024 10:00:00 +0100\n{more}\n{body}\n")
}

pub fn mbox(messages: &[String]) -> String {
    messages
        .iter()
        .map(|message| format!("From someone Mon Jan  1 00:00:00 2024\n{message}\n"))
        .collect()
}

impl App {
    /// Writes a file below the test's folder.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Imports a file or folder below the test's folder.
    #[track_caller]
    pub fn import(&self, name: &str, options: &str) -> Value {
        let path = self.folder.path().join(name);
        self.run(format!("import {} --space {SPACE} --json {options}", path.display()).trim_end())
            .json()
    }
}

/// `read`, `imported`, `duplicates`, `bulk`, `out_of_range` and `failed`.
pub fn counts(import: &Value) -> [u64; 6] {
    ["read", "imported", "duplicates", "bulk", "out_of_range", "failed"]
        .map(|count| import[count].as_u64().unwrap())
}

impl Client {
    pub async fn upload(&self, content: impl Into<reqwest::Body>) -> String {
        id(&Reply::of(self.writing(reqwest::Method::POST, "/people/imports/uploads").body(content))
            .await
            .unwrap()
            .ok())
    }

    /// Everyone, with what is shown of their history but for ids.
    pub async fn directory_with_history(&self) -> Value {
        let mut all = Vec::new();
        for person in self.all("/people").await {
            let history = self.all(&format!("/people/{}/history?limit=100", id(&person))).await;
            let mut shown: Vec<_> = history
                .iter()
                .map(|one| {
                    json!([one["occurred_at"], one["direction"], one["summary"]]).to_string()
                })
                .collect();
            shown.sort();
            all.push(json!([person["display_name"], shown]));
        }
        all.sort_by_key(Value::to_string);
        all.into()
    }

    pub async fn person_called(&self, name: &str) -> String {
        id(self
            .all("/people")
            .await
            .iter()
            .find(|person| person["display_name"] == name)
            .unwrap_or_else(|| panic!("no {name}")))
    }
}
