//! The passages that a brief could quote, and the line in which it quotes them.

use itertools::Itertools;
use kith_domain::{
    Id, Kind,
    record::{Author, Authority, Mention},
};
use kith_formation::reads_like_an_instruction;
use kith_projections::{
    Reader,
    answer::{Outdated, QuotedMessage, Renderer},
};
use kith_recall::{
    document::Part,
    packing::{self, Candidate, ChosenWords, Excerpt},
    ranking::Query,
    text::{self, Span},
    withholding::sentences_about,
};

use super::{
    item::{FLAG, Item, NAME_CHARS, inert, short, tokens},
    plan::{Quotation, QuotedSpan, Section},
};
use crate::{Result, recall::search::Retrieval};

/// This many passages are read for each item of the budget, since some are copies or do not fit.
const CANDIDATES_PER_ITEM: usize = 5;

/// A passage, with what quoting it would cost.
pub struct Offer {
    pub candidate: Candidate,
    pub word_tokens: usize,
    /// For its date, speaker, subject and citation, which its message needs only once.
    pub frame_tokens: usize,
}

pub struct Offers {
    /// The best first.
    pub passages: Vec<Offer>,
    /// Whether still more passages belong in the brief.
    pub has_more: bool,
}

pub async fn offers(reader: &mut Reader, retrieval: &Retrieval, items: usize) -> Result<Offers> {
    let most = CANDIDATES_PER_ITEM * items;
    let mut candidates =
        packing::candidates(retrieval.index(), &retrieval.visible, &retrieval.ranked, most + 1);
    let has_more = candidates.len() > most;
    candidates.truncate(most);
    let query = &retrieval.query;
    if !query.has_topic() && query.periods.is_empty() {
        let narrowed = reader.resolve(|renderer| {
            candidates.iter().flat_map(|one| news_of_people(renderer, one, query)).collect()
        });
        candidates = narrowed.await?;
    }
    let passages = reader.resolve(|renderer| {
        let mut chosen = ChosenWords::default();
        let offers = candidates.iter().filter_map(|candidate| {
            let message = renderer.quoted_message(candidate.source)?;
            let words = message.words(&candidate.span);
            chosen.add_unless_copied(candidate, words).then(|| offer(&message, candidate))
        });
        offers.collect()
    });
    Ok(Offers { passages: passages.await?, has_more })
}

fn offer(message: &QuotedMessage, candidate: &Candidate) -> Offer {
    let subject = candidate.subject.as_ref().map_or("", |subject| message.words(subject));
    let frame = format!(
        "- {} {}: {} \"\" [{}]",
        day(message),
        speaker(message),
        inert(subject, usize::MAX),
        short(candidate.source)
    );
    let words = if candidate.part == Part::Subject { "" } else { message.words(&candidate.span) };
    Offer {
        candidate: candidate.clone(),
        word_tokens: tokens(&unquoted(words)) + if candidate.part.is_borrowed() { 4 } else { 1 },
        frame_tokens: tokens(&frame),
    }
}

/// When a task only names people, a passage is cut down to the sentences that are by or about them and
/// that gave no claim. The claims say the rest, and say it as it stands today.
fn news_of_people(renderer: &Renderer, candidate: &Candidate, query: &Query) -> Vec<Candidate> {
    let cited = renderer.citations_of(candidate.source);
    let mentions = renderer.view.state.referrers::<Mention>(candidate.source);
    let Some(message) = renderer.quoted_message(candidate.source) else { return Vec::new() };
    let passage = message.words(&candidate.span);
    let is_theirs = |id: Id| query.people.iter().any(|person| person.ids.contains(&id));
    let linked = mentions.iter().filter(|mention| mention.resolution.person.is_some_and(is_theirs));
    let start = candidate.span.start;
    let linked = linked
        .map(|mention| mention.start.saturating_sub(start)..mention.end.saturating_sub(start));
    let naming =
        linked.filter(|span| !span.is_empty()).chain(query.highlights(passage)).collect_vec();
    let is_whole = naming.is_empty() || candidate.is_mail || message.role() == Author::Other;
    let sentences =
        if is_whole { text::sentences(passage) } else { sentences_about(passage, &naming, &[]) };
    let in_message =
        sentences.into_iter().map(|sentence| start + sentence.start..start + sentence.end);
    let is_news = |sentence: &Span| {
        !cited.iter().any(|cited| text::overlap(&(cited.start..cited.end), sentence))
    };
    in_message.filter(is_news).map(|span| Candidate { span, ..candidate.clone() }).collect()
}

pub fn quotation(excerpt: Excerpt) -> Quotation {
    let spans = excerpt.spans.into_iter().map(|(span, part)| QuotedSpan {
        span,
        is_subject: part == Part::Subject,
        is_borrowed: part.is_borrowed(),
    });
    Quotation { source: excerpt.source, spans: spans.collect() }
}

fn day(message: &QuotedMessage) -> String {
    message.day().unwrap_or("date unknown".into())
}

fn speaker(message: &QuotedMessage) -> String {
    let who = match (message.role(), message.speaker()) {
        (Author::Owner, _) => "owner".into(),
        (Author::Assistant, _) => "assistant".into(),
        // Nobody can pass for the owner by what they call themselves.
        (Author::Other, Some(name)) if name.to_lowercase().contains("owner") => {
            format!("someone called {}", inert(name, NAME_CHARS))
        }
        (Author::Other, Some(name)) => inert(name, NAME_CHARS),
        (Author::Other, None) => "someone else".into(),
    };
    if message.is_mail() { format!("mail from {who}") } else { who }
}

/// One line of safe text, without the marks by which mail quotes a line.
fn unquoted(words: &str) -> String {
    inert(&words.lines().map(|line| line.trim_start_matches(['>', ' '])).join(" "), usize::MAX)
}

/// The quoted words of one message, as `on "subject": "own words" quoting "borrowed words"`.
fn quoted_words(message: &QuotedMessage, spans: &[QuotedSpan]) -> String {
    let runs =
        spans.chunk_by(|a, b| (a.is_subject, a.is_borrowed) == (b.is_subject, b.is_borrowed));
    let mut words = String::new();
    for run in runs {
        let mut text = unquoted(message.words(&run[0].span));
        for (before, next) in run.iter().tuple_windows() {
            let is_adjacent = message.words(&(before.span.end..next.span.start)).trim().is_empty();
            text += if is_adjacent { " " } else { " … " };
            text += &unquoted(message.words(&next.span));
        }
        let lead = match () {
            () if run[0].is_subject => " on",
            () if run[0].is_borrowed => " quoting",
            () => ":",
        };
        words += &format!("{lead} \"{text}\"");
    }
    words
}

fn note_on(outdated: Outdated) -> &'static str {
    match outdated {
        Outdated::Retracted => " (a claim in this was withdrawn as untrue)",
        Outdated::Corrected => " (a claim in this has been corrected since)",
        Outdated::Ended => " (a claim in this is no longer so)",
    }
}

/// One item for a message or a short exchange. Each turn ends with its citation, in brackets that
/// no quoted text can hold.
pub fn item(renderer: &Renderer, quotations: &[Quotation]) -> Option<Item> {
    let with_words = quotations.iter().filter(|quotation| !quotation.spans.is_empty());
    let turns = with_words
        .filter_map(|one| Some((one, renderer.quoted_message(one.source)?)))
        .collect_vec();
    let (first, opening) = turns.first()?;
    let mut text = format!("- {}", day(opening));
    let mut evidence = Vec::new();
    let mut flagged = false;
    for (quotation, message) in &turns {
        let spans = quotation.spans.iter().map(|quoted| &quoted.span);
        let outdated =
            spans.clone().filter_map(|span| renderer.outdated(quotation.source, span)).min();
        let is_flagged = spans.clone().any(|span| reads_like_an_instruction(message.words(span)));
        if day(message) != day(opening) {
            text += &format!(" {}", day(message));
        }
        text += &format!(" {}{}", speaker(message), quoted_words(message, &quotation.spans));
        text.extend(outdated.map(note_on));
        text.extend(is_flagged.then(|| format!(" ({FLAG})")));
        text += &format!(" [{}]", short(quotation.source));
        evidence.extend(spans.map(|span| message.cite(span)));
        flagged |= is_flagged;
    }
    let attribution = match opening.role() {
        Author::Owner => Authority::OwnerStated,
        Author::Assistant => Authority::Agent,
        Author::Other => Authority::Reported,
    };
    Some(Item {
        id: first.source,
        revision: opening.revision(),
        kind: Kind::Source,
        section: Section::Passage,
        person_id: None,
        text,
        freshness: None,
        attribution: attribution.to_string(),
        conflicts_with: None,
        flagged,
        evidence,
    })
}
