//! Running each tool. A fault comes back as words that a model can act on.

use kith_domain::{
    Id, Instant, Refusal,
    command::{AssertionFields, Command, DossierStep},
    limits,
    record::Category,
};
use kith_formation::reads_like_an_instruction;
use kith_projections::query::{ClaimFilter, DirectoryFilter, HistoryFilter};
use kith_service::{Caller, Error, Kith, Known, Listing, Moment, NewBrief, NewSearch};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::schemas::{DEFAULT_ITEMS, Name};

const SAVED: &str = "It is in use now. The user can edit or delete it at any time.";
/// A long text is cut to this many bytes, and a long list inside an item to this many entries.
const TEXT_BYTES: usize = 2_000;
const INNER_ITEMS: usize = 10;

type Outcome<T = Value> = Result<T, Error>;

/// A call's arguments. Each is taken once, and any that is left over is a mistake.
struct Arguments(Value);

impl Arguments {
    fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, Refusal> {
        let value = self.0.as_object_mut().and_then(|all| all.remove(name)).unwrap_or_default();
        Option::deserialize(value).map_err(|_| {
            Refusal::invalid(
                name,
                "is not of the type or among the values that the tool's schema gives",
            )
        })
    }

    fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Refusal> {
        self.optional(name)?.ok_or(Refusal::required(name))
    }

    fn time(&mut self, name: &str) -> Result<Option<Instant>, Refusal> {
        self.optional::<String>(name)?
            .map(|text| text.parse().map_err(|problem| Refusal::invalid(name, problem)))
            .transpose()
    }

    fn moment(&mut self, caller: &Caller) -> Result<Moment, Refusal> {
        Ok(Moment {
            as_of: self.time("as_of")?,
            known: self.time("known_at")?.map(Known::At),
            ceiling: caller.ceiling,
        })
    }

    fn limit(&mut self) -> Result<usize, Refusal> {
        let limit = Some(self.optional("limit")?.unwrap_or(DEFAULT_ITEMS))
            .filter(|limit| (1..=limits::PAGE_MAX).contains(limit));
        limit.ok_or(Refusal::invalid("limit", format!("must be from 1 to {}", limits::PAGE_MAX)))
    }

    fn finish(&self) -> Result<(), Refusal> {
        let stray = self.0.as_object().and_then(|all| all.keys().next());
        stray.map_or(Ok(()), |name| {
            Err(Refusal::invalid(
                &name.chars().take(100).collect::<String>(),
                "is not an argument of this tool",
            ))
        })
    }
}

/// Bounds what is inside a reply, and flags remembered words that read like an instruction.
fn tame(value: &mut Value, depth: usize) {
    match value {
        Value::String(text) if depth > 1 && text.len() > TEXT_BYTES => {
            *text = format!("{}…", &text[..text.floor_char_boundary(TEXT_BYTES)])
        }
        Value::Array(items) => {
            items.truncate(if depth > 1 { INNER_ITEMS } else { usize::MAX });
            items.iter_mut().for_each(|item| tame(item, depth + 1));
        }
        Value::Object(fields) => {
            let says = |name: &&str| {
                fields.get(*name).and_then(Value::as_str).is_some_and(reads_like_an_instruction)
            };
            if ["statement", "summary", "display_name", "quote"].iter().any(says) {
                fields.insert("flagged".into(), true.into());
            }
            fields.values_mut().for_each(|field| tame(field, depth + 1));
        }
        _ => {}
    }
}

fn reply(body: impl Serialize) -> Value {
    let mut value = serde_json::to_value(body).unwrap_or_default();
    tame(&mut value, 0);
    value
}

/// A reply is sent twice over: as JSON, and as that JSON in a string.
fn fits(reply: &Value) -> bool {
    let once = reply.to_string();
    once.len() + json!(once).to_string().len() < limits::TOOL_REPLY_BYTES - 1024
}

/// Asks for fewer and fewer items until the reply fits.
async fn fitted<F: Future<Output = Outcome>>(
    mut limit: usize,
    page: impl Fn(usize) -> F,
) -> Outcome {
    loop {
        match page(limit).await? {
            reply if fits(&reply) || limit == 1 => return Ok(reply),
            _ => limit /= 2,
        }
    }
}

pub async fn call(
    kith: &Kith,
    caller: &Caller,
    tool: Name,
    arguments: Value,
) -> Result<Value, String> {
    let mut reply = run(kith, caller, tool, Arguments(arguments)).await.map_err(|error| match error {
        Error::Refused(Refusal::StaleRevision { current, .. }) => format!("{error}: its revision is now {current}"),
        Error::Refused(Refusal::Forbidden { code: "owner_required", .. }) => "The user stated or set this themselves, and only they can change it. Tell them, or save what is new as a memory of its own.".into(),
        Error::Refused(_) | Error::MissingScope(_) => error.to_string(),
        _ => {
            tracing::error!(%error, "a tool call failed");
            "Kith cannot answer just now; try again shortly.".into()
        }
    })?;
    // Only lists can still be too long, and a brief's text has all that its items say.
    while !fits(&reply) {
        let lists = reply
            .as_object_mut()
            .into_iter()
            .flat_map(|fields| fields.values_mut())
            .filter_map(Value::as_array_mut);
        lists
            .max_by_key(|list| list.len())
            .and_then(Vec::pop)
            .ok_or("The reply is too large; ask for less.")?;
        reply["truncated"] = true.into();
    }
    Ok(reply)
}

async fn run(kith: &Kith, caller: &Caller, tool: Name, mut given: Arguments) -> Outcome {
    match tool {
        Name::PeopleSearch => {
            let (text, limit): (String, _) = (given.required("text")?, given.limit()?);
            given.finish()?;
            search(kith, caller, text, limit).await
        }
        Name::PeopleContext => {
            let asked = NewBrief {
                max_items: given.optional("max_items")?,
                max_tokens: given.optional("max_tokens")?,
                matter: given.optional("matter")?,
                text: given.optional("text")?.unwrap_or_default(),
                person_ids: given.optional("person_ids")?.unwrap_or_default(),
            };
            let moment = given.moment(caller)?;
            given.finish()?;
            Ok(reply(kith.brief(caller, &moment, &asked).await?.body))
        }
        Name::PeopleHistory => {
            let (person, moment, limit) =
                (given.required("person_id")?, given.moment(caller)?, given.limit()?);
            let (cursor, filter) = (
                &given.optional("cursor")?,
                &HistoryFilter {
                    since: given.time("since")?,
                    until: given.time("until")?,
                    ..HistoryFilter::default()
                },
            );
            given.finish()?;
            fitted(limit, |limit| async move {
                let listing = Listing { moment, cursor: cursor.clone(), limit: Some(limit) };
                Ok(reply(
                    kith.history(caller, &listing, person, filter)
                        .await
                        .map_err(about("person_id"))?
                        .body,
                ))
            })
            .await
        }
        Name::MemorySearch => memory_search(kith, caller, given).await,
        Name::MemoryRecall => memory_recall(kith, caller, given).await,
        Name::MemoryRemember => {
            let (statement, people): (String, Vec<Id>) =
                (given.required("statement")?, given.optional("person_ids")?.unwrap_or_default());
            let fields = AssertionFields {
                category: given.optional::<Category>("category")?,
                confidence: given.optional("confidence")?,
                matter: Some(given.optional("matter")?),
                ..AssertionFields::default()
            };
            given.finish()?;
            Ok(saved(kith.remember(caller, &statement, &people, fields).await?.body))
        }
        Name::MemoryUpdate => {
            let (id, revision, statement): (_, _, String) = (
                given.required("assertion_id")?,
                given.required("expected_revision")?,
                given.required("statement")?,
            );
            given.finish()?;
            Ok(saved(kith.reword(caller, id, revision, &statement).await?.body))
        }
        Name::PeopleDossier => dossier(kith, caller, given).await.map_err(about("person_id")),
    }
}

/// Names the tool's own argument where the service speaks of a route's `id`.
fn about(argument: &'static str) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Refused(Refusal::NotFound { field }) if field == "id" => {
            Refusal::not_found(argument).into()
        }
        other => other,
    }
}

fn saved(memory: impl Serialize) -> Value {
    let mut reply = reply(memory);
    reply["note"] = SAVED.into();
    reply
}

async fn search(kith: &Kith, caller: &Caller, text: String, limit: usize) -> Outcome {
    if text.trim().is_empty() {
        return Err(Refusal::invalid("text", "must not be empty").into());
    }
    let listing = Listing { moment: Moment::now(caller.ceiling), cursor: None, limit: Some(limit) };
    let page = kith
        .directory(
            caller,
            &listing,
            &DirectoryFilter { text: Some(text.clone()), ..DirectoryFilter::default() },
        )
        .await?
        .body;
    let meant = kith.people_in(caller, &listing.moment, &text).await?.body;
    let mut items = page.items;
    items.retain(|listed| meant.iter().all(|person| person.id != listed.id));
    items.splice(0..0, meant);
    let (ambiguous, truncated) =
        (items.len() > 1, page.next_cursor.is_some() || items.len() > limit);
    items.truncate(limit);
    Ok(reply(json!({ "items": items, "ambiguous": ambiguous, "truncated": truncated })))
}

async fn memory_search(kith: &Kith, caller: &Caller, mut given: Arguments) -> Outcome {
    let asked = &NewSearch {
        text: given.required("text")?,
        person_ids: given.optional("person_ids")?.unwrap_or_default(),
        kinds: given.optional("kinds")?.unwrap_or_default(),
        since: given.optional("since")?,
        until: given.optional("until")?,
        matter: given.optional("matter")?,
        cursor: given.optional("cursor")?,
        limit: None,
    };
    let moment = &given.moment(caller)?;
    let limit = given.limit()?;
    given.finish()?;
    fitted(limit, |limit| async move {
        let asked = NewSearch { limit: Some(limit), ..asked.clone() };
        Ok(reply(kith.search(caller, moment, &asked).await?.body))
    })
    .await
}

async fn memory_recall(kith: &Kith, caller: &Caller, mut given: Arguments) -> Outcome {
    let filter = &ClaimFilter {
        text: given.optional("text")?,
        category: given.optional("category")?,
        matter: given.optional("matter")?,
        ..ClaimFilter::default()
    };
    let cursor = &given.optional("cursor")?;
    let moment = given.moment(caller)?;
    let limit = given.limit()?;
    given.finish()?;
    fitted(limit, |limit| async move {
        let listing = Listing { moment, cursor: cursor.clone(), limit: Some(limit) };
        let page = kith.recall_memories(caller, &listing, filter).await?.body;
        let truncated = page.next_cursor.is_some();
        Ok(reply(
            json!({ "items": page.items, "truncated": truncated, "next_cursor": page.next_cursor }),
        ))
    })
    .await
}

async fn dossier(kith: &Kith, caller: &Caller, mut given: Arguments) -> Outcome {
    let person = given.required("person_id")?;
    let usual = if given.0.get("text").is_some() { "replace" } else { "get" };
    let step = match given.optional::<String>("action")?.as_deref().unwrap_or(usual) {
        "get" => None,
        "delete" => Some(DossierStep::Delete),
        "pause" => Some(DossierStep::Pause(true)),
        "resume" => Some(DossierStep::Pause(false)),
        "replace" => {
            let problem = "is missing or wrong; `replace` needs expected_revision, text, reason and claims, as the schema gives them";
            let new = serde_path_to_error::deserialize(given.0).map_err(|error| {
                let path: String = error.path().to_string().chars().take(100).collect();
                Refusal::invalid(if path == "." { "an argument" } else { &path }, problem)
            })?;
            return Ok(reply(kith.replace_dossier(caller, None, person, new).await?.body));
        }
        _ => {
            return Err(Refusal::invalid(
                "action",
                "must be get, replace, delete, pause or resume",
            )
            .into());
        }
    };
    given.finish()?;
    Ok(match step {
        Some(step) => {
            reply(kith.write(caller, None, Command::Dossier(person, Box::new(step))).await?.body)
        }
        None => reply(kith.dossier(caller, &Moment::now(caller.ceiling), person).await?.body),
    })
}
