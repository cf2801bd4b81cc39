//! Reading a question: the people whom it names, the time that it asks about, and its other words.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{
    Id, Instant, Kind, When,
    dates::Zone,
    identity::Name,
    normalise,
    record::{Identifier, IdentifierKind, Label, Status},
};
use kith_formation::{
    dates::{self, Calendar, Dated, Precision},
    task::{self, NameWord, Task},
};
use kith_projections::{Reader, answer::Renderer};
use kith_recall::{
    ranking::{NamedPerson, Query, UnclearName},
    text::term_texts,
};

use crate::{
    Result,
    people::in_text::{self, Found},
};

/// A day or a month that is given without its year is looked for in this many years.
const YEARS_BACK: i32 = 40;
/// Ranking follows no more of the people whom a long task names.
const MOST_PEOPLE: usize = 8;

pub struct Question {
    pub text: String,
    pub task: Task,
    pub found: Found,
    pub query: Query,
}

impl Question {
    /// A brief shows nothing of a name that fits several people. A search lists quotations and takes
    /// no side, so there such a name is a word like any other.
    pub fn search_for_unclear_names(&mut self) {
        for name in std::mem::take(&mut self.query.unclear) {
            self.query.add_to_topic(name.terms);
        }
    }
}

/// `chosen` are people whom the caller picked by id. They settle a name that fits several.
pub async fn read(reader: &mut Reader, text: &str, chosen: &[Id]) -> Result<Question> {
    let task = task::read(text);
    let mut found = in_text::people(reader, &task).await?;
    found.settle(chosen);
    found.add_namesakes(reader).await?;
    let timezone = reader.resolve(|renderer| renderer.view.state.owner()?.timezone.clone()).await?;
    let now = reader.cut.as_of;
    let dated = dates::find(text, Calendar::at(now, timezone.as_deref()));
    let dated = dated.into_iter().filter(|date| date.readings.is_some()).collect_vec();
    let date_spans = dated.iter().map(|date| date.range.clone()).collect_vec();
    let mut query = Query::read(text, &found.words_for_people(), &date_spans);
    let zone = Zone::parse(timezone.as_deref()).unwrap_or(Zone::UTC);
    query.periods = dated.iter().flat_map(|date| periods(text, date, zone, now)).collect();
    query.utc_offset =
        zone.offset_minutes(query.periods.first().map_or(now, |period| period.start));
    let people = reader.resolve(|renderer| {
        let others =
            found.people.iter().take(MOST_PEOPLE).map(|id| named_person(renderer, *id, &found));
        others.chain((!found.owner.is_empty()).then(|| named_owner(renderer))).collect()
    });
    query.people = people.await?;
    let unclear = reader.resolve(|renderer| {
        let names =
            found.ambiguous.iter().take(MOST_PEOPLE).map(|(words, candidates)| UnclearName {
                candidates: candidates.iter().flat_map(|id| renderer.view.cluster(*id)).collect(),
                full_name: fuller_name(text, &task, &term_texts(words)),
                terms: term_texts(words),
            });
        names.collect_vec()
    });
    query.unclear = unclear.await?;
    for name in query.unclear.clone().into_iter().filter(|name| !name.full_name.is_empty()) {
        query.add_to_topic(name.terms);
    }
    Ok(Question { text: text.to_owned(), task, found, query })
}

/// The stretches of time that a date may mean, as a clock on the wall shows them.
fn periods(text: &str, date: &Dated, zone: Zone, now: Instant) -> Vec<Range<Instant>> {
    let Some(day) = date.readings.map(|readings| readings.past) else { return Vec::new() };
    let written = text[date.range.clone()].to_lowercase();
    let period =
        |date: &str| When::parse("", date, Zone::UTC).ok().map(|when| when.from..when.until);
    let today = zone.date_at(now);
    let weeks_back = ["this week", "last week"].iter().position(|words| written.ends_with(words));
    if let Some((weeks, day)) = weeks_back.zip(period(&today.to_string())) {
        let monday = day
            .start
            .minus_days(7 * weeks + usize::from(today.weekday().number_days_from_monday()));
        return Vec::from([monday..monday.plus_days(7)]);
    }
    let month = day.date.month().to_string().to_lowercase();
    let is_relative = ["last", "this", "next"].iter().any(|word| written.contains(word));
    let gives_year = written.contains(&day.date.year().to_string());
    let is_any_year = day.precision != Precision::Year
        && written.contains(&month[..3])
        && !gives_year
        && !is_relative;
    let spelled = day.to_string();
    let years = (0..if is_any_year { YEARS_BACK } else { 1 }).map(|back| day.date.year() - back);
    years.filter_map(|year| period(&format!("{year:04}{}", &spelled[4..]))).collect()
}

/// The terms of a name as a whole, and of its first word.
fn aliases_of(label: &Label) -> Vec<Vec<String>> {
    let first_name = Name::parse(&label.value).words.into_iter().next();
    let first_name = first_name.filter(|_| label.kind == IdentifierKind::Name);
    let written = [label.value.clone()].into_iter().chain(first_name);
    written.map(|words| term_texts(&words)).filter(|terms| !terms.is_empty()).collect()
}

fn labels_of(renderer: &Renderer, person: Id) -> Vec<Label> {
    let held = renderer
        .view
        .cluster(person)
        .into_iter()
        .flat_map(|id| renderer.view.state.referrers::<Identifier>(id));
    let held = renderer.view.only(held.filter(|held| held.status == Status::Active).collect());
    let shown = renderer.person(person).and_then(|person| {
        normalise::label(IdentifierKind::Name, &person.display_name, None, None).ok()
    });
    held.iter().map(|held| held.label.clone()).chain(shown).collect()
}

/// A person as ranking knows them: by their links, and by every name and address that they have.
pub fn named_person(renderer: &Renderer, person: Id, found: &Found) -> NamedPerson {
    let ids = renderer.view.cluster(person);
    let labels = labels_of(renderer, person);
    let sharing = labels.iter().flat_map(|label| {
        renderer.view.only(renderer.view.state.keyed::<Identifier>(label.key(Kind::Identifier)))
    });
    let namesakes = sharing.map(|held| held.person).chain(found.namesakes_of(person));
    let namesakes =
        namesakes.flat_map(|id| renderer.view.cluster(id)).filter(|id| !ids.contains(id));
    let namesakes = namesakes.unique().collect_vec();
    let as_asked = found.words_for(person).map(term_texts).filter(|terms| !terms.is_empty());
    let mut aliases = labels.iter().flat_map(aliases_of).chain(as_asked).unique().collect_vec();
    // A first name that others share does not say that a passage is theirs.
    if !namesakes.is_empty() && aliases.iter().any(|terms| terms.len() > 1) {
        aliases.retain(|terms| terms.len() > 1);
    }
    NamedPerson {
        is_owner: false,
        aliases,
        labels: labels.iter().map(|label| label.normalised.clone()).collect(),
        namesakes,
        ids,
    }
}

fn named_owner(renderer: &Renderer) -> NamedPerson {
    let names = renderer.view.only(Vec::from_iter(renderer.view.state.owner()));
    let aliases = names.iter().flat_map(|owner| &owner.body.names).flat_map(aliases_of);
    NamedPerson { is_owner: true, aliases: aliases.unique().collect(), ..NamedPerson::default() }
}

/// The terms of a name together with what the question adds to it: a further name, or else a role,
/// as in "attorney Stephanie". There are none if it adds nothing.
fn fuller_name(text: &str, task: &Task, terms: &[String]) -> Vec<String> {
    let terms_of = |run: &[NameWord]| term_texts(&run.iter().map(|word| &word.text).join(" "));
    let is_its_run = |run: &&Vec<NameWord>| terms.iter().all(|term| terms_of(run).contains(term));
    let Some(run) = task.names.iter().find(is_its_run) else { return Vec::new() };
    if terms_of(run).len() > terms.len() {
        return terms_of(run);
    }
    let all = term_texts(text);
    let mut with_word_before = all.windows(terms.len() + 1).filter(|window| window[1..] == *terms);
    with_word_before.next().filter(|_| run[0].role.is_some()).unwrap_or_default().to_vec()
}
