//! Finding the passages that a brief could quote, and what each would cost in tokens.

use itertools::Itertools;
use kith_domain::{
    Id,
    record::{Author, Mention},
};
use kith_projections::{
    Reader,
    answer::{QuotedMessage, Renderer},
};
use kith_recall::{
    document::Part,
    packing::{self, Candidate, ChosenWords, Excerpt},
    ranking::Query,
    text::{self, Span},
    withholding::sentences_about,
};

use super::{
    escaping::{inert, short_id},
    plan::{Quotation, QuotedSpan},
    quoting::{day_label, speaker_label, without_quote_marks},
    tokens::estimate_tokens,
};
use crate::{Result, recall::search::Retrieval};

/// This many passages are read for each item of the budget, since some are copies or do not fit.
const CANDIDATES_PER_ITEM: usize = 5;

/// A passage, with what quoting it would cost.
pub struct QuotablePassage {
    pub candidate: Candidate,
    /// The cost of its own words.
    pub word_tokens: usize,
    /// The cost of the date, speaker, subject and citation. It is paid once for each message.
    pub frame_tokens: usize,
}

/// The passages from which the budget chooses.
pub struct QuotablePassages {
    /// The best comes first.
    pub passages: Vec<QuotablePassage>,
    /// Whether more passages matched than were read.
    pub has_more: bool,
}

/// Reads the best passages of a search, and leaves out any that only repeats a better one.
pub async fn quotable_passages(
    reader: &mut Reader,
    retrieval: &Retrieval,
    max_items: usize,
) -> Result<QuotablePassages> {
    let max_candidates = CANDIDATES_PER_ITEM * max_items;
    let mut candidates = packing::candidates(
        retrieval.index(),
        &retrieval.visible,
        &retrieval.ranked,
        max_candidates + 1,
    );
    let has_more = candidates.len() > max_candidates;
    candidates.truncate(max_candidates);
    let query = &retrieval.query;
    if !retrieval.has_topic_or_period() {
        let narrowed = reader.resolve(|renderer| {
            candidates
                .iter()
                .flat_map(|candidate| uncited_sentences(renderer, candidate, query))
                .collect()
        });
        candidates = narrowed.await?;
    }
    let passages = reader.resolve(|renderer| {
        let mut chosen = ChosenWords::default();
        let quotable = candidates.iter().filter_map(|candidate| {
            let message = renderer.quoted_message(candidate.source)?;
            let words = message.words(&candidate.span);
            chosen.add_unless_copied(candidate, words).then(|| with_costs(&message, candidate))
        });
        quotable.collect()
    });
    Ok(QuotablePassages { passages: passages.await?, has_more })
}

/// Estimates a passage's costs from a mock-up of the line that would quote it.
fn with_costs(message: &QuotedMessage, candidate: &Candidate) -> QuotablePassage {
    let subject = candidate.subject.as_ref().map_or("", |subject| message.words(subject));
    let frame = format!(
        "- {} {}: {} \"\" [{}]",
        day_label(message),
        speaker_label(message),
        inert(subject, usize::MAX),
        short_id(candidate.source)
    );
    let words = if candidate.part == Part::Subject { "" } else { message.words(&candidate.span) };
    // The words are framed by quotation marks or an ellipsis, and borrowed ones by "quoting" too.
    let lead_in_tokens = if candidate.part.is_borrowed() { 4 } else { 1 };
    QuotablePassage {
        candidate: candidate.clone(),
        word_tokens: estimate_tokens(&without_quote_marks(words)) + lead_in_tokens,
        frame_tokens: estimate_tokens(&frame),
    }
}

/// Splits a passage into the sentences that are by or about the task's people, and that no claim
/// cites.
///
/// This is for a task that only names people. The cited sentences are left to the claims, which say
/// the same and are kept up to date.
///
/// Every sentence counts as theirs in a mail, in someone else's message, and in a passage that has
/// none of their names, because such a passage was found by its writer or recipient.
fn uncited_sentences(renderer: &Renderer, candidate: &Candidate, query: &Query) -> Vec<Candidate> {
    let citations = renderer.citations_of(candidate.source);
    let mentions = renderer.view.state.referrers::<Mention>(candidate.source);
    let Some(message) = renderer.quoted_message(candidate.source) else { return Vec::new() };
    let passage = message.words(&candidate.span);
    let is_in_task = |id: Id| query.people.iter().any(|person| person.ids.contains(&id));
    let linked =
        mentions.iter().filter(|mention| mention.resolution.person.is_some_and(is_in_task));
    let start = candidate.span.start;
    let linked = linked
        .map(|mention| mention.start.saturating_sub(start)..mention.end.saturating_sub(start));
    let name_spans =
        linked.filter(|span| !span.is_empty()).chain(query.highlights(passage)).collect_vec();
    let is_all_relevant =
        name_spans.is_empty() || candidate.is_mail || message.role() == Author::Other;
    let sentences = if is_all_relevant {
        text::sentences(passage)
    } else {
        let further_name_patterns = [];
        sentences_about(passage, &name_spans, &further_name_patterns)
    };
    let in_message =
        sentences.into_iter().map(|sentence| start + sentence.start..start + sentence.end);
    let is_uncited = |sentence: &Span| {
        !citations.iter().any(|cited| text::overlap(&(cited.start..cited.end), sentence))
    };
    in_message.filter(is_uncited).map(|span| Candidate { span, ..candidate.clone() }).collect()
}

/// Converts the chosen words of a message to the form that a plan stores.
pub fn quotation(excerpt: Excerpt) -> Quotation {
    let spans = excerpt.spans.into_iter().map(|(span, part)| QuotedSpan {
        span,
        is_subject: part == Part::Subject,
        is_borrowed: part.is_borrowed(),
    });
    Quotation { source: excerpt.source, spans: spans.collect() }
}
