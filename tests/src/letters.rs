//! Builds fictional mail for tests, imports it, and reads back what the import made.

use serde_json::{Value, json};

use crate::{App, Client, Reply, SPACE, id};

/// The owner, as a mail header shows them.
pub const ME: &str = "Vi Tormar <vi@example.org>";

/// A mail sent on the given day of January 2024. `more` holds further header lines, each ending in
/// a line break.
pub fn letter(day: usize, from: &str, to: &str, more: &str, body: &str) -> String {
    format!("From: {from}\nTo: {to}\nDate: {day} Jan 2024 10:00:00 +0100\n{more}\n{body}\n")
}

/// Joins mails into the text of an mbox file.
pub fn mbox(messages: &[String]) -> String {
    messages
        .iter()
        .map(|message| format!("From someone Mon Jan  1 00:00:00 2024\n{message}\n"))
        .collect()
}

impl App {
    /// Runs `kith import` on a file or folder in the test's folder, and returns its JSON report.
    #[track_caller]
    pub fn import(&self, name: &str, options: &str) -> Value {
        let path = self.folder.path().join(name);
        self.run(format!("import {} --space {SPACE} --json {options}", path.display()).trim_end())
            .json()
    }
}

/// The counts of an import's report, in the order `read`, `imported`, `duplicates`, `bulk`,
/// `out_of_range`, `failed`.
pub fn counts(import: &Value) -> [u64; 6] {
    ["read", "imported", "duplicates", "bulk", "out_of_range", "failed"]
        .map(|count| import[count].as_u64().unwrap())
}

impl Client {
    /// Uploads a file to import, and returns the upload's id.
    pub async fn upload(&self, content: impl Into<reqwest::Body>) -> String {
        id(&Reply::of(self.writing(reqwest::Method::POST, "/people/imports/uploads").body(content))
            .await
            .unwrap()
            .ok())
    }

    /// Every person's name and history, sorted and without ids, so that two spaces can be compared.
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

    /// The id of the person with this display name. Panics if there is none.
    pub async fn person_called(&self, name: &str) -> String {
        id(self
            .all("/people")
            .await
            .iter()
            .find(|person| person["display_name"] == name)
            .unwrap_or_else(|| panic!("no {name}")))
    }
}
