//! What a promotion offers to the other space: its origin, the claim that is promoted, as a plain fact.
//!
//! The two spaces have no people in common, so the copy links to nobody and says everything in words.

use kith_domain::{
    ActorKind, Id, Sensitivity, View, command::Offered, limits, normalise, record::PromotionState,
};
use kith_projections::answer::{Assertion, Detail, Renderer};

/// Renders the offer of a pending promotion, from the records of the space that proposed it.
///
/// It is `None` if the origin has since been corrected, erased or made more sensitive than `ceiling`,
/// which is the sensitivity that the reader knows the promotion to have.
pub fn render_offer(renderer: &Renderer, id: Id, ceiling: Sensitivity) -> Option<Offered> {
    let renderer = Renderer { view: View { ceiling, ..renderer.view }, ..*renderer };
    let promotion = renderer.promotion(id)?;
    if promotion.origin_corrected || promotion.state != PromotionState::Pending {
        return None;
    }
    let origin = renderer.assertion(promotion.assertion_id?)?;
    // If someone whom it is about has been merged into another person, it would give that one's name.
    let people = &promotion.stored.about;
    if !people.iter().all(|person| people.contains(&renderer.view.survivor(*person))) {
        return None;
    }
    Some(Offered {
        statement: statement_for_copy(&origin).chars().take(limits::STATEMENT_CHARS).collect(),
        category: match origin.detail {
            Detail::Fact { category, .. } => Some(category),
            _ => None,
        },
        valid_from: origin.valid_from,
        valid_to: origin.valid_to,
        timezone: origin.timezone,
        evidence_at: origin.evidence_at,
        confidence: origin.confidence,
        by_agent: origin.made_by == ActorKind::Agent,
        matter: promotion.matter,
    })
}

/// Words a claim so that it can be understood in another space. A fact is given its subject's name if it
/// lacks it, as in "Maya: likes tea". A commitment is given its state and its due date.
fn statement_for_copy(origin: &Assertion) -> String {
    // Leaving out the first letter replaces both "The owner" and "the owner".
    let with_proposer = origin.statement.replace("he owner", "he proposer");
    match &origin.detail {
        Detail::Fact { subject, .. }
            if subject.id.is_some() && !contains_name(&origin.statement, &subject.label) =>
        {
            format!("{}: {}", subject.label, origin.statement)
        }
        Detail::Fact { .. } => origin.statement.clone(),
        Detail::Commitment { state, due: Some(due), .. } => {
            format!("{with_proposer} ({state}, due {due})")
        }
        Detail::Commitment { state, .. } => format!("{with_proposer} ({state})"),
        Detail::Relationship { .. } => with_proposer,
    }
}

/// Whether a statement has all of a name in it as whole words, ignoring case.
fn contains_name(statement: &str, name: &str) -> bool {
    let padded = |text| format!(" {} ", normalise::searchable(text));
    padded(statement).contains(&padded(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_only_as_whole_words() {
        for (statement, name, expected) in [
            ("Maya Chen likes tea", "maya chen", true),
            ("Maya likes tea", "Maya Chen", false),
            ("Likes bananas", "Ana", false),
        ] {
            assert_eq!(contains_name(statement, name), expected, "{name} in {statement}");
        }
    }
}
