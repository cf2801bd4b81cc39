//! How much of a person's history is on record. A reply includes this so that an assistant does not
//! take a gap in the record for a time in which nothing happened.

use itertools::Itertools;
use kith_domain::{Id, Instant, record::Import};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Paging, Reader, answer::Covered, schema::LIVE};

/// The most imports that a coverage describes.
const IMPORTS_SHOWN: usize = 10;

/// What is on record. An empty record does not mean that nothing happened.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Coverage {
    pub earliest_recorded: Option<String>,
    pub latest_recorded: Option<String>,
    pub has_undated: bool,
    /// What the latest ten imports have read.
    pub imports: Vec<Covered>,
    pub note: String,
}

impl Reader {
    /// The span of the recorded interactions with the members of a cluster, up to the time asked
    /// about, and the spans that the latest imports of the whole space have read.
    pub async fn coverage(&mut self, cluster: &[Id]) -> Result<Coverage> {
        let mut sql = self.sql();
        let unknown = sql.bind(i64::MIN);
        let as_of = sql.bind(self.cut.as_of.0);
        let members = sql.bind_ids(cluster);
        // Each subquery reads one row from one end of a member's history. The three columns are the
        // earliest date, the latest date, and whether any member has an undated interaction.
        let first_date = |dates: String, order: &str| {
            format!(
                "(SELECT occurred FROM {LIVE}.history h WHERE {} AND active AND person = member
                  AND {dates} ORDER BY occurred {order}, interaction {order} LIMIT 1)",
                sql.visible("h")
            )
        };
        let dated = format!("occurred > {unknown} AND occurred <= {as_of}");
        let text = format!(
            "SELECT min({}), max({}), count({}) > 0 FROM unnest({members}) member",
            first_date(dated.clone(), "ASC"),
            first_date(dated, "DESC"),
            first_date(format!("occurred = {unknown}"), "ASC"),
        );
        let rows = sql.fetch::<(Option<i64>, Option<i64>, bool)>(&mut self.tx, text).await?;
        let (earliest, latest, has_undated) = rows.into_iter().next().unwrap_or_default();
        let imports =
            self.keyed(Import::started_key(), Paging::first(IMPORTS_SHOWN), |renderer, id| {
                renderer.covered(id)
            });
        let imports = imports.await?.items.into_iter().unique().collect_vec();
        Ok(Coverage {
            earliest_recorded: earliest.map(|at| Instant(at).to_string()),
            latest_recorded: latest.map(|at| Instant(at).to_string()),
            has_undated,
            note: coverage_note(earliest.is_some() || has_undated, &imports),
            imports,
        })
    }
}

/// Says in words that the record may be incomplete, with one more sentence for each import.
fn coverage_note(has_interactions: bool, imports: &[Covered]) -> String {
    let mut note = String::from(match has_interactions {
        true => "Only recorded interactions are shown; others may have taken place.",
        false => "No interaction is recorded, which does not mean that none took place.",
    });
    for import in imports {
        let dates = match (&import.from, &import.to) {
            (Some(from), Some(to)) => format!("from {from} to {to}"),
            _ => "with no dates".to_owned(),
        };
        let omissions = if import.whole { "" } else { ", with other messages left out" };
        note += &format!(" Imported: {} {dates}{omissions}.", import.channels.join(" and "));
    }
    note
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_note_says_what_each_import_read_and_left_out() {
        let whole = Covered {
            channels: vec!["email".into(), "sms".into()],
            from: Some("2020-01-01".into()),
            to: Some("2020-06-30".into()),
            whole: true,
        };
        let partial = Covered { channels: vec!["chat".into()], from: None, to: None, whole: false };
        assert_eq!(
            coverage_note(true, &[whole, partial]),
            "Only recorded interactions are shown; others may have taken place. \
             Imported: email and sms from 2020-01-01 to 2020-06-30. \
             Imported: chat with no dates, with other messages left out."
        );
    }

    #[test]
    fn an_empty_history_is_not_reported_as_no_contact() {
        assert!(coverage_note(false, &[]).ends_with("does not mean that none took place."));
    }
}
