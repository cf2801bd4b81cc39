//! The commands of a random history that change what exists: identity operations and corrections.

use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::{AppliedOperation, History, LEVELS, NAMES};
use crate::{Reply, id};

/// A change for which the record is yet to be chosen.
struct Revision {
    /// The list from which to choose the record, as a key of [`History::made`].
    list: &'static str,
    body: Value,
}

impl History {
    /// Previews an identity operation on random people, and applies it unless the preview is refused.
    pub(super) async fn identity_operation(&mut self, command: &str) -> Option<Reply> {
        let source = self.any("/people")?;
        let target = self.any("/people")?;
        let mut request = match command {
            "split" => {
                let evidence = self.owner.get(&format!("/people/{source}/identity-evidence")).await;
                let selected = evidence.body["items"]
                    .as_array()?
                    .sample(&mut self.random, 2)
                    .map(id)
                    .collect::<Vec<_>>();
                let to = self.pick(&[("target_id", &*target), ("display_name", "Split Off")]);
                json!({ "source_id": source, "selected_ids": selected, to.0: to.1 })
            }
            "assign" => {
                json!({ "source_id": self.current("/sources").await?["mentions"][0]["id"], "target_id": target })
            }
            "not_a_person" => json!({ "source_id": source }),
            "undo" => json!({ "operation_id": self.any("/people/operations")? }),
            _ => json!({ "source_id": source, "target_id": target }),
        };
        request["operation"] = command.into();
        let preview = self.owner.post("/people/identity-operations", request.clone()).await;
        if !preview.is_ok() {
            return Some(preview);
        }
        let done = self.owner.apply(&preview.body).await;
        assert!(done.is_ok(), "a fresh preview must apply: {done:?}");
        self.made
            .entry("/people/operations")
            .or_default()
            .extend((command != "undo").then(|| id(&done.body)));
        self.last_operation = Some(AppliedOperation {
            request,
            previewed_at: preview.position?,
            preview: preview.body,
            done: done.body.clone(),
        });
        Some(done)
    }

    /// Corrects a random record at its current revision.
    pub(super) async fn revise(
        &mut self,
        command: &str,
        words: String,
        address: Value,
    ) -> Option<Reply> {
        let date = self.date();
        let Revision { list, mut body } = self.revision(command, words, address, &date)?;
        let record = self.current(list).await?;
        if let Some(held) = record["identifiers"].as_array().and_then(|held| held.last())
            && command == "identifier"
        {
            let end = json!({ "end_identifier": { "id": held["id"], "valid_to": date } });
            body = self.pick(&[body, end, json!({ "retract_identifier": { "id": held["id"] } })]);
        }
        body["expected_revision"] = record["revision"].clone();
        let record = id(&record);
        Some(match list {
            "/people" | "/organizations" => {
                self.owner.patch(&format!("{list}/{record}"), body).await
            }
            "/interactions" => self.owner.post(&format!("{list}/{record}/corrections"), body).await,
            _ => self.owner.post(&format!("/assertions/{record}/corrections"), body).await,
        })
    }

    /// Makes up the change that a command stands for.
    fn revision(
        &mut self,
        command: &str,
        words: String,
        address: Value,
        date: &Value,
    ) -> Option<Revision> {
        let name = self.pick(NAMES);
        let level = self.pick(LEVELS);
        let list = match command {
            "update_person" | "identifier" => "/people",
            "update_organization" => "/organizations",
            "correct_interaction" => "/interactions",
            "transition" => "/commitments",
            _ => "/assertions",
        };
        let body = match command {
            "update_person" => self.pick(&[
                json!({ "display_name": name }),
                json!({ "pinned": true }),
                json!({ "confirm": true }),
                json!({ "sensitivity": level }),
            ]),
            "identifier" => json!({ "add_identifier": address }),
            "update_organization" => self.pick(&[
                json!({ "name": words }),
                json!({ "status": "retracted" }),
                json!({ "sensitivity": level }),
            ]),
            "correct_interaction" => {
                let changes = [
                    json!({ "participants": self.participants()? }),
                    json!({ "occurred_at": date }),
                    json!({ "summary": words }),
                    json!({ "sensitivity": level }),
                    Value::Null,
                ];
                let replacement = self.pick(&changes);
                let operation = if replacement.is_null() { "reject" } else { "correct" };
                json!({ "operation": operation, "replacement": replacement })
            }
            "correct" => json!({
                "operation": "correct", "replacement": { "subject": self.party()?, "valid_from": date },
            }),
            "reclassify" => {
                json!({ "operation": "correct", "replacement": { "sensitivity": level } })
            }
            "changed" => json!({
                "operation": "changed", "effective_at": date, "replacement": { "statement": words },
            }),
            "transition" => {
                json!({ "operation": "transition", "state": "completed", "effective_at": date })
            }
            _ => json!({ "operation": command }),
        };
        Some(Revision { list, body })
    }
}
