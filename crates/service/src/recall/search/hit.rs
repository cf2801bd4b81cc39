//! One result of a search, and how it is rendered from the record that the index matched.

use std::ops::Range;

use kith_domain::{
    Id, Instant,
    dates::Holds,
    record::{self, Author, Status},
    vocabulary,
};
use kith_formation::reads_like_an_instruction;
use kith_projections::answer::{Evidence, Outdated, Renderer};
use kith_recall::{
    document::{DocumentKind, Part},
    ranking::Query,
    text::Span,
};
use serde::Serialize;
use utoipa::ToSchema;

/// A hit for a claim or an interaction cites at most this many sources.
const MAX_CITATIONS: usize = 2;

vocabulary! {
    pub enum HitKind { Passage, Assertion, Interaction }
}

impl HitKind {
    /// The kinds of document in the index that give hits of this kind.
    pub(super) fn document_kinds(self) -> &'static [DocumentKind] {
        match self {
            HitKind::Passage => &[DocumentKind::Turn, DocumentKind::Mail],
            HitKind::Assertion => &[DocumentKind::Claim],
            HitKind::Interaction => &[DocumentKind::Summary, DocumentKind::MessageSummary],
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Hit {
    pub kind: HitKind,
    /// The id of the assertion or interaction or, for a passage, of its source.
    pub id: Id,
    /// A passage's exact words, an assertion's statement, or an interaction's summary.
    pub text: String,
    pub occurred_at: Option<String>,
    /// The name or address that a passage's message gives for its writer.
    pub speaker: Option<String>,
    /// Who wrote a passage's message.
    pub role: Option<Author>,
    /// Whether the writer only quoted or forwarded these words.
    pub borrowed: bool,
    /// Set if the assertion, or one that was drawn from the passage, no longer stands as it was said.
    pub outdated: Option<Outdated>,
    /// Whether its words read like an instruction.
    pub flagged: bool,
    /// Where the words of the search are in `text`.
    pub highlights: Vec<Highlight>,
    pub evidence: Vec<Evidence>,
}

/// UTF-8 byte offsets.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Highlight {
    pub start: usize,
    pub end: usize,
}

/// A passage that the index matched, before its record has been read.
#[derive(Clone, Debug)]
pub(super) struct Match {
    pub kind: HitKind,
    pub id: Id,
    /// Where the passage is in its record's text.
    pub span: Span,
    /// Which part of a message it is in, such as the subject or a quoted reply.
    pub part: Part,
}

impl Hit {
    /// A hit with its text, and nothing else filled in.
    fn new(found: &Match, text: String) -> Hit {
        Hit {
            kind: found.kind,
            id: found.id,
            text,
            occurred_at: None,
            speaker: None,
            role: None,
            borrowed: false,
            outdated: None,
            flagged: false,
            highlights: Vec::new(),
            evidence: Vec::new(),
        }
    }

    /// Renders a match. It returns `None` if the caller cannot see the record, or if the record is
    /// an interaction outside `period`.
    pub(super) fn render(
        renderer: &Renderer,
        found: &Match,
        period: &Range<Instant>,
    ) -> Option<Hit> {
        match found.kind {
            HitKind::Passage => Hit::from_passage(renderer, found),
            HitKind::Assertion => Hit::from_assertion(renderer, found),
            HitKind::Interaction => Hit::from_interaction(renderer, found, period),
        }
    }

    /// Highlights the query's words in the text, and flags text that reads like an instruction.
    pub(super) fn annotate(&mut self, query: &Query) {
        let spans = query.highlights(&self.text).into_iter();
        self.highlights =
            spans.map(|span| Highlight { start: span.start, end: span.end }).collect();
        self.flagged = reads_like_an_instruction(&self.text);
    }

    fn from_passage(renderer: &Renderer, found: &Match) -> Option<Hit> {
        let outdated = renderer.outdated(found.id, &found.span);
        let message = renderer.quoted_message(found.id)?;
        Some(Hit {
            occurred_at: message.sent_at(),
            speaker: message.speaker().map(str::to_owned),
            role: Some(message.role()),
            borrowed: found.part.is_borrowed(),
            outdated,
            evidence: vec![message.cite(&found.span)],
            ..Hit::new(found, message.words(&found.span).to_owned())
        })
    }

    /// A claim is left out only if, at the time asked about, it did not hold, had not ended, and
    /// had neither begun nor been heard of.
    fn from_assertion(renderer: &Renderer, found: &Match) -> Option<Hit> {
        let stored = renderer.view.get::<record::Assertion>(found.id)?;
        let has_ended = stored.period.to.as_ref().is_some_and(|end| end.from <= renderer.as_of);
        let holds = stored.holds(renderer.as_of) != Holds::No;
        let is_known = stored.first_evidence_at <= renderer.as_of.plus_minutes(1)
            || stored.period.outer().0 <= renderer.as_of;
        let mut claim = renderer.assertion(found.id).filter(|_| holds || has_ended || is_known)?;
        let first_shown = claim.evidence.len().saturating_sub(MAX_CITATIONS);
        Some(Hit {
            occurred_at: claim.evidence_at,
            outdated: (has_ended && !holds).then_some(Outdated::Ended),
            evidence: claim.evidence.split_off(first_shown),
            ..Hit::new(found, claim.statement)
        })
    }

    /// An interaction is left out if it is not active, has no summary, or took place after the time
    /// asked about or outside `period`.
    fn from_interaction(
        renderer: &Renderer,
        found: &Match,
        period: &Range<Instant>,
    ) -> Option<Hit> {
        let stored = renderer.view.get::<record::Interaction>(found.id)?;
        let time = stored.occurred.as_ref().map_or(Instant::MIN, |when| when.from);
        let is_wanted =
            stored.status == Status::Active && time <= renderer.as_of && period.contains(&time);
        let interaction = renderer.interaction(found.id).filter(|_| is_wanted)?;
        let cite = |source_id: &Id| Evidence {
            source_id: *source_id,
            start: 0,
            end: 0,
            quote: String::new(),
        };
        Some(Hit {
            occurred_at: interaction.occurred_at,
            evidence: interaction.source_ids.iter().take(MAX_CITATIONS).map(cite).collect(),
            ..Hit::new(found, interaction.summary?)
        })
    }
}
