//! `kith serve --demo`: a few fictional people, with a job change and a late correction of its
//! date. The people and their jobs are in `demo.json`.

use anyhow::{Context, Result};
use kith_domain::{
    Id, Position, Sensitivity,
    command::{Batch, Command},
    record::Predicate,
};
use kith_projections::{answer::Detail, query::ClaimFilter};
use kith_service::{Caller, Kith, Listing, Moment, NewToken, Space};
use serde::Serialize;
use serde_json::json;

use crate::output::Lines;

const SPACE: &str = "personal:user:kith-demo";

/// The owner's messages to their assistant, each with the time at which it was sent.
const MESSAGES: [(&str, &str); 4] = [
    (
        "2025-03-02T18:00:00Z",
        "I had dinner with Ines Achterberg yesterday and we decided to repaint the boat in May. I promised Ines the old photos by 15 March.",
    ),
    ("2025-03-09T09:30:00Z", "My friend Priya Raman lives in Utrecht. She owes me a ladder."),
    ("2025-04-21T12:00:00Z", "Ines Achterberg is allergic to hazelnuts. She loves sea swimming."),
    ("2025-05-05T08:15:00Z", "My neighbour offered to water the plants."),
];

/// What a user needs in order to try the demo. It is printed under `--json`.
#[derive(Serialize)]
pub struct Demo {
    space: &'static str,
    #[serde(skip)]
    pub space_id: Id,
    token: String,
    /// The person who changed jobs. It is `None` if the demo's data has since been edited so that
    /// no job is found.
    person_id: Option<Id>,
    /// The last position before the correction.
    before_correction: Option<Position>,
}

/// Fills the demo's space if it is empty, and issues a token for it.
pub async fn prepare(kith: &Kith, tenant: &str) -> Result<Demo> {
    let space = Space { tenant: tenant.to_owned(), name: SPACE.parse()? };
    let (_, token) = kith.access.create_token(&space, &NewToken::default()).await?;
    let caller = kith.access.operator(&space).await?;
    let moment = Moment::now(Sensitivity::Restricted);
    if kith.people.owner(&caller, &moment).await?.body.revision == 1 {
        fill(kith, &caller).await?;
    }
    let listing = Listing { moment, cursor: None, limit: None };
    let jobs = ClaimFilter { predicate: Some(Predicate::Employment), ..ClaimFilter::default() };
    let job = kith.people.assertions(&caller, &listing, None, jobs).await?.body.items.pop();
    let mut demo = Demo {
        space: SPACE,
        space_id: caller.space,
        token,
        person_id: None,
        before_correction: None,
    };
    if let Some(job) = job
        && let Detail::Relationship { subject, .. } = job.detail
    {
        demo.person_id = subject.id;
        demo.before_correction = Some(Position(job.position.0 - 1));
    }
    Ok(demo)
}

/// Writes the batch in `demo.json`, then the messages, and then the late correction.
async fn fill(kith: &Kith, caller: &Caller) -> Result<()> {
    let writes = serde_json::from_str(include_str!("demo.json"))?;
    let written = kith.write(caller, None, Command::Batch(Batch { writes })).await?;
    let written = serde_json::to_value(written.body)?;
    let change = written["results"].as_array().and_then(|results| results.last());
    let change = change.context("the demo ends with the job change")?;
    // Later it turns out that the move was in June, not September.
    let correct = |job: &str, bound: &str| {
        json!({ "correct_assertion": {
            "assertion_id": change[job]["id"],
            "expected_revision": change[job]["revision"],
            "operation": "correct",
            "replacement": { bound: "2024-06" },
        }})
    };
    for (key, (sent_at, text)) in MESSAGES.iter().enumerate() {
        let message = json!({ "conversation": "Chat with my assistant", "key": key.to_string(), "role": "owner", "sent_at": sent_at, "text": text });
        kith.messages.ingest_message(caller, None, serde_json::from_value(message)?).await?;
    }
    let writes = json!([correct("replacement", "valid_from"), correct("assertion", "valid_to")]);
    kith.write(caller, None, Command::Batch(Batch { writes: serde_json::from_value(writes)? }))
        .await?;
    kith.people.dedupe(caller.space).await.map(drop).map_err(Into::into)
}

impl Demo {
    /// Adds `curl` commands that the user can try against the server at `url`.
    pub fn describe_requests(&self, lines: &mut Lines, url: &str) {
        let mut request = |question: &str, path: String| {
            lines.add("");
            lines.add(question);
            lines
                .add(format!("  curl -H 'Authorization: Bearer {}' '{url}/v1/{path}'", self.token));
        };
        request(&format!("The fictional people in {SPACE}:"), "people?ceiling=sensitive".into());
        if let (Some(person), Some(position)) = (self.person_id, self.before_correction) {
            let path = format!(
                "people/{person}/relationships?ceiling=sensitive&predicate=employment&as_of=2024-07-15"
            );
            request("Where Ines worked in July 2024:", path.clone());
            request(
                "What Kith believed about that before a late correction:",
                format!("{path}&known_position={position}"),
            );
        }
    }
}
