//! An item of a brief, and the wording of one that shows a claim, an interaction or a dossier: `-
//! fact: Ana lives in Porto (stated by the owner 2025-03-09) [3fa9c1]`.

use kith_domain::{
    Id, Kind, Record,
    dates::Holds,
    record::{self, Authority, Freshness},
};
use kith_formation::reads_like_an_instruction;
use kith_projections::answer::{Assertion, Detail, Evidence, Interaction, Renderer};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    escaping::{INSTRUCTION_WARNING, LINE_CHARS, citation, inert, short_id},
    plan::{Line, Section},
};

/// An item cites at most this many sources.
const MAX_CITATIONS: usize = 2;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Item {
    pub id: Id,
    pub revision: u32,
    /// `assertion`, `interaction`, `dossier`, `passage`, or `evidence` for a quotation that the first
    /// release stored. The id of a passage is that of its first source.
    #[serde(serialize_with = "serialize_kind")]
    #[schema(value_type = String)]
    pub kind: Kind,
    pub section: Section,
    pub person_id: Option<Id>,
    /// The line as the brief has it.
    pub text: String,
    pub freshness: Option<Freshness>,
    /// Whose word it rests on.
    pub attribution: String,
    pub conflicts_with: Option<Id>,
    /// Whether its words read like an instruction.
    pub flagged: bool,
    /// The latest of its evidence.
    pub evidence: Vec<Evidence>,
}

/// Writes the kind of a source as "passage", which is what search calls it too.
fn serialize_kind<S: serde::Serializer>(kind: &Kind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(if *kind == Kind::Source { "passage" } else { kind.into() })
}

/// The `YYYY-MM-DD` at the start of a time. A shorter date, such as `2025-03`, is returned whole.
fn day(time: &str) -> &str {
    time.get(..10).unwrap_or(time)
}

/// The remarks on a claim: its state, when it holds, how sure it is, and whose word it rests on.
fn claim_notes(claim: &Assertion, has_begun: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if let Detail::Commitment { state, due, .. } = &claim.detail {
        notes.push(state.to_string());
        notes.extend(due.as_ref().map(|due| format!("due {due}")));
    }
    let is_over = claim.holds == Holds::No && has_begun;
    notes.extend(
        claim
            .valid_from
            .as_ref()
            .map(|from| format!("{} {}", if has_begun { "since" } else { "not until" }, day(from))),
    );
    notes.extend(claim.valid_to.as_ref().map(|to| {
        format!("{} {}", if is_over { "no longer so: ended by" } else { "until" }, day(to))
    }));
    notes.extend((claim.holds == Holds::Maybe).then(|| "may not hold at this date".into()));
    notes.extend(claim.tentative.then(|| "tentative".into()));
    let may_be_stale = claim.freshness == Freshness::LastKnown && !is_over;
    notes.extend(may_be_stale.then(|| "last known, may be stale".into()));
    notes.extend(
        claim
            .sharing
            .origin
            .as_ref()
            .filter(|origin| origin.corrected)
            .map(|_| "its original has been corrected since".into()),
    );
    let attribution = match claim.authority {
        Authority::Owner => "recorded by the owner",
        Authority::OwnerStated => "stated by the owner",
        Authority::Agent => "noted by an agent",
        Authority::Reported => "reported in a message",
    };
    let attribution = claim.sharing.attribution.unwrap_or(attribution);
    notes.push(format!(
        "{attribution} {}",
        claim.evidence_at.as_deref().map_or("at an unknown date", day)
    ));
    notes
}

/// Describes an interaction by its date, direction, kind and summary.
fn interaction_words(interaction: &Interaction) -> String {
    let direction =
        interaction.direction.map(|direction| format!("{direction} ")).unwrap_or_default();
    let summary =
        interaction.summary.as_ref().map(|summary| format!(": {summary}")).unwrap_or_default();
    format!(
        "{}, {direction}{}{summary}",
        interaction.occurred_at.as_deref().map_or("date unknown", day),
        interaction.kind
    )
}

/// The parts of a line that depend on the kind of its record.
struct Content {
    /// The remembered words, which have yet to be made inert.
    words: String,
    attribution: String,
    /// The remarks that follow the words in parentheses.
    notes: Vec<String>,
    /// Only a claim has a freshness.
    freshness: Option<Freshness>,
    evidence: Vec<Evidence>,
}

fn claim_content(renderer: &Renderer, id: Id, stored: &record::Assertion) -> Option<Content> {
    let claim = renderer.assertion(id)?;
    let has_begun = stored.period.outer().0 <= renderer.as_of;
    Some(Content {
        words: claim.statement.clone(),
        attribution: claim.authority.to_string(),
        notes: claim_notes(&claim, has_begun),
        freshness: Some(claim.freshness),
        evidence: claim.evidence[claim.evidence.len().saturating_sub(MAX_CITATIONS)..].to_vec(),
    })
}

fn interaction_content(renderer: &Renderer, id: Id) -> Option<Content> {
    let interaction = renderer.interaction(id)?;
    let cite =
        |source_id: &Id| Evidence { source_id: *source_id, start: 0, end: 0, quote: String::new() };
    Some(Content {
        words: interaction_words(&interaction),
        attribution: interaction.attribution.to_string(),
        notes: vec![interaction.attribution.to_string().replace('_', "-")],
        freshness: None,
        evidence: interaction.source_ids.iter().take(MAX_CITATIONS).map(cite).collect(),
    })
}

/// The content for a quotation that is attached to a mention, as the first release stored them.
fn stored_quotation_content(renderer: &Renderer, link: &record::Evidence) -> Option<Content> {
    let mention = renderer.view.get::<record::Mention>(link.subject)?;
    let (whose, authority) = match (mention.by_owner, mention.role) {
        (true, _) => ("the owner's", Authority::OwnerStated),
        (false, record::Role::Sender) => ("their own", Authority::Reported),
        (false, _) => ("someone else's", Authority::Reported),
    };
    let when = mention.at.known().map_or("at an unknown date".into(), |at| at.day());
    Some(Content {
        words: format!("\"{}\"", link.quote),
        attribution: authority.to_string(),
        notes: vec![format!("{whose} words {when}, not checked")],
        freshness: None,
        evidence: vec![Evidence {
            source_id: link.source,
            start: link.start,
            end: link.end,
            quote: link.quote.clone(),
        }],
    })
}

/// Renders a line of a plan. It returns `None` if the record is erased or hidden.
pub fn render_line(renderer: &Renderer, line: &Line) -> Option<Item> {
    let stored =
        renderer.view.state.record(line.id).filter(|stored| renderer.view.shows(stored))?;
    let Content { words, attribution, mut notes, freshness, mut evidence } = match &stored.record {
        Record::Assertion(assertion) => claim_content(renderer, line.id, assertion)?,
        Record::Interaction(_) => interaction_content(renderer, line.id)?,
        Record::Evidence(link) => stored_quotation_content(renderer, link)?,
        Record::Dossier(dossier) => Content {
            words: dossier.text.clone(),
            attribution: stored.by.to_string(),
            notes: vec![format!("written by the {}", stored.by)],
            freshness: None,
            evidence: Vec::new(),
        },
        _ => return None,
    };
    // The renderer has already decided which of a claim's evidence the caller may see.
    let is_claim = freshness.is_some();
    evidence.retain(|_| is_claim || renderer.links_to_sources());
    for cited in &mut evidence {
        cited.quote.truncate(cited.quote.floor_char_boundary(LINE_CHARS));
        cited.end = cited.start + cited.quote.len();
    }
    let flagged = reads_like_an_instruction(&words);
    let conflicts_with = line.conflicts_with.filter(|id| renderer.view.shows_all(&[*id]));
    notes.extend(line.is_new.then(|| "new since the last interaction".into()));
    notes.extend(
        conflicts_with.map(|other| format!("unresolved conflict with {}", short_id(other))),
    );
    notes.extend(flagged.then(|| INSTRUCTION_WARNING.into()));
    Some(Item {
        text: format!(
            "- {}: {} ({}) [{}]",
            line.section,
            inert(&words, LINE_CHARS),
            notes.join("; "),
            citation(line.id, line.revision)
        ),
        id: line.id,
        revision: line.revision,
        kind: stored.kind(),
        section: line.section,
        person_id: line.about.filter(|id| renderer.person(*id).is_some()),
        freshness,
        attribution,
        conflicts_with,
        flagged,
        evidence,
    })
}
