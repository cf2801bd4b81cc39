//! Running each tool.

use kith_domain::{
    Instant, Refusal,
    command::{AssertionFields, Command, DossierStep},
    dates::Zone,
    record::AssertionKind,
};
use kith_projections::query::{ClaimFilter, HistoryFilter};
use kith_service::{
    AgendaWindow, Caller, Error, Kith, Known, Listing, Moment, NewBrief, NewSearch, TieFilter,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    arguments::{self, AsOf, DossierAction, KnownAt, limit, parse},
    replies::{Outcome, fitted, reply},
    tools::Name,
};

const SAVED: &str = "It is in use now. The user can edit or delete it at any time.";
const INTRODUCTIONS: usize = 5;

pub struct Call<'a> {
    pub kith: &'a Kith,
    pub caller: &'a Caller,
}

fn time(field: &str, text: Option<&str>) -> Result<Option<Instant>, Refusal> {
    text.map(|text| text.parse().map_err(|problem| Refusal::invalid(field, problem))).transpose()
}

/// Names the tool's own argument where the service speaks of a route's `id`.
fn about_person(error: Error) -> Error {
    match error {
        Error::Refused(Refusal::NotFound { field }) if field == "id" => {
            Refusal::not_found("person_id").into()
        }
        other => other,
    }
}

fn saved(memory: impl Serialize) -> Value {
    let mut reply = reply(memory);
    reply["note"] = SAVED.into();
    reply
}

impl Call<'_> {
    pub async fn run(&self, tool: Name, given: Value) -> Outcome {
        match tool {
            Name::PeopleSearch => self.people_search(parse(given)?).await,
            Name::PeopleContext => self.context(parse(given)?).await,
            Name::PeopleHistory => self.history(parse(given)?).await.map_err(about_person),
            Name::MemorySearch => self.memory_search(parse(given)?).await,
            Name::MemoryRecall => self.recall(parse(given)?).await,
            Name::MemoryRemember => self.remember(parse(given)?).await,
            Name::MemoryUpdate => self.update(parse(given)?).await,
            Name::PeopleDossier => self.dossier(parse(given)?).await.map_err(about_person),
            Name::PeopleNote => {
                Ok(reply(self.kith.note(self.caller, None, parse(given)?).await?.body))
            }
            Name::PeopleAgenda => self.agenda(parse(given)?).await,
            Name::PeopleIntroductions => self.introductions(parse(given)?).await,
        }
    }

    /// A model that gives today's date means now, and not the midnight before today's writes.
    async fn moment(&self, as_of: Option<AsOf>, known_at: Option<KnownAt>) -> Outcome<Moment> {
        let now = Moment::now(self.caller.ceiling);
        let given = [as_of.map(|time| time.0), known_at.map(|time| time.0)];
        if given == [None, None] {
            return Ok(now);
        }
        let (instant, zone) = self.kith.owners_clock(self.caller).await?;
        let today = [zone, Zone::UTC].map(|zone| zone.date_at(instant).to_string());
        let [as_of, known_at] = given.map(|time| time.filter(|time| !today.contains(time)));
        Ok(Moment {
            as_of: time("as_of", as_of.as_deref())?,
            known: time("known_at", known_at.as_deref())?.map(Known::At),
            ..now
        })
    }

    async fn people_search(&self, asked: arguments::PeopleSearch) -> Outcome {
        if asked.text.is_none() && asked.organization.is_none() && asked.relationship.is_none() {
            return Err(Refusal::invalid(
                "text",
                "is required, unless `organization` or `relationship` is given",
            )
            .into());
        }
        let moment = self.moment(asked.as_of, None).await?;
        let listing = Listing { moment, cursor: None, limit: Some(limit(asked.limit)?) };
        let ties = TieFilter {
            organization: asked.organization,
            include_past: asked.include_past.unwrap_or_default(),
            relationship: asked.relationship,
        };
        Ok(reply(self.kith.search_people(self.caller, &listing, asked.text, &ties).await?))
    }

    async fn context(&self, asked: arguments::PeopleContext) -> Outcome {
        let moment = self.moment(asked.as_of, asked.known_at).await?;
        let task = NewBrief {
            text: asked.text,
            person_ids: asked.person_ids,
            matter: asked.matter,
            max_items: asked.max_items,
            max_tokens: asked.max_tokens,
        };
        Ok(reply(self.kith.brief(self.caller, &moment, &task).await?.body))
    }

    async fn history(&self, asked: arguments::PeopleHistory) -> Outcome {
        let moment = self.moment(asked.as_of, asked.known_at).await?;
        let cursor = &asked.cursor;
        let filter = &HistoryFilter {
            since: time("since", asked.since.as_deref())?,
            until: time("until", asked.until.as_deref())?,
            ..HistoryFilter::default()
        };
        fitted(limit(asked.limit)?, |limit| async move {
            let listing = Listing { moment, cursor: cursor.clone(), limit: Some(limit) };
            Ok(reply(self.kith.history(self.caller, &listing, asked.person_id, filter).await?.body))
        })
        .await
    }

    async fn memory_search(&self, asked: arguments::MemorySearch) -> Outcome {
        let moment = &self.moment(asked.as_of, asked.known_at).await?;
        let search = &NewSearch {
            text: asked.text,
            person_ids: asked.person_ids,
            kinds: asked.kinds,
            since: asked.since,
            until: asked.until,
            matter: asked.matter,
            cursor: asked.cursor,
            limit: None,
        };
        fitted(limit(asked.limit)?, |limit| async move {
            let search = NewSearch { limit: Some(limit), ..search.clone() };
            Ok(reply(self.kith.search(self.caller, moment, &search).await?.body))
        })
        .await
    }

    async fn recall(&self, asked: arguments::MemoryRecall) -> Outcome {
        let moment = self.moment(asked.as_of, asked.known_at).await?;
        let cursor = &asked.cursor;
        let filter = &ClaimFilter {
            text: asked.text,
            category: asked.category,
            kind: asked.state.map(|_| AssertionKind::Commitment),
            states: Vec::from_iter(asked.state),
            matter: asked.matter,
            ..ClaimFilter::default()
        };
        fitted(limit(asked.limit)?, |limit| async move {
            let listing = Listing { moment, cursor: cursor.clone(), limit: Some(limit) };
            let page = self.kith.recall_memories(self.caller, &listing, filter).await?.body;
            let truncated = page.next_cursor.is_some();
            Ok(reply(json!({ "items": page.items, "truncated": truncated, "next_cursor": page.next_cursor })))
        })
        .await
    }

    async fn remember(&self, asked: arguments::MemoryRemember) -> Outcome {
        let fields = AssertionFields {
            category: asked.category,
            confidence: asked.confidence,
            matter: Some(asked.matter),
            ..AssertionFields::default()
        };
        Ok(saved(
            self.kith
                .remember(self.caller, &asked.statement, &asked.person_ids, fields)
                .await?
                .body,
        ))
    }

    async fn update(&self, asked: arguments::MemoryUpdate) -> Outcome {
        let reworded = self.kith.reword(
            self.caller,
            asked.assertion_id,
            asked.expected_revision,
            &asked.statement,
        );
        Ok(saved(reworded.await?.body))
    }

    async fn dossier(&self, asked: arguments::PeopleDossier) -> Outcome {
        let Call { kith, caller } = *self;
        let person = asked.person_id;
        let usual = if asked.text.is_some() { DossierAction::Replace } else { DossierAction::Get };
        let step = match asked.action.unwrap_or(usual) {
            DossierAction::Get => {
                return Ok(reply(
                    kith.dossier(caller, &Moment::now(caller.ceiling), person).await?.body,
                ));
            }
            DossierAction::Replace => {
                return Ok(reply(
                    kith.replace_dossier(caller, None, person, asked.replacement()?).await?.body,
                ));
            }
            _ if asked.text.is_some() => {
                return Err(Refusal::invalid("text", "goes only with `replace`").into());
            }
            DossierAction::Delete => DossierStep::Delete,
            DossierAction::Pause => DossierStep::Pause(true),
            DossierAction::Resume => DossierStep::Pause(false),
        };
        Ok(reply(kith.write(caller, None, Command::Dossier(person, Box::new(step))).await?.body))
    }

    async fn agenda(&self, asked: arguments::PeopleAgenda) -> Outcome {
        let moment = self.moment(asked.as_of, asked.known_at).await?;
        let window = AgendaWindow { days: asked.days, lapsed_days: asked.lapsed_days };
        Ok(reply(self.kith.agenda(self.caller, &moment, window).await?.body))
    }

    async fn introductions(&self, asked: arguments::PeopleIntroductions) -> Outcome {
        let moment = self.moment(asked.as_of, asked.known_at).await?;
        let to = &asked.to;
        let cursor = &asked.cursor;
        fitted(limit(asked.limit.or(Some(INTRODUCTIONS)))?, |limit| async move {
            let listing = Listing { moment, cursor: cursor.clone(), limit: Some(limit) };
            Ok(reply(self.kith.introductions(self.caller, &listing, to).await?.body))
        })
        .await
    }
}
