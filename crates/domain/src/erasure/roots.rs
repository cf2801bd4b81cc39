//! Finding the records that an erasure starts from.

use super::commands::ErasureTarget;
use crate::{
    Entry, Kind, View,
    record::{Evidence, Mention, Origin, OriginKind, Roots, TargetKind},
};

impl View<'_> {
    /// Returns what an erasure of a target starts from, or `None` if the caller cannot see the
    /// target. For a space, the caller must check the name itself.
    pub fn roots(&self, target: &ErasureTarget, with_sources: bool) -> Option<Roots> {
        let by_id = |kind| {
            let record = self.state.root(target.id.parse().ok()?)?;
            (record.kind() == kind && self.shows(record)).then_some(record.id)
        };
        let origin = |kind| {
            let named = self.state.keyed::<Origin>(Origin { kind, name: target.id.clone() }.key());
            let origin = by_id(Kind::Origin).and_then(|id| self.get(id)).or(self.only(named).pop());
            origin.filter(|origin| origin.kind == kind).map(|origin| origin.id())
        };
        let records = match target.kind {
            TargetKind::Space => Vec::new(),
            // A dismissed person is not visible, but can still be forgotten.
            TargetKind::Person => {
                let person = target.id.parse().ok()?;
                self.members(by_id(Kind::Person).or(self.is_dismissed(person).then_some(person))?)
            }
            TargetKind::Assertion => vec![by_id(Kind::Assertion)?],
            TargetKind::Source => vec![by_id(Kind::Source)?],
            TargetKind::Interaction => vec![by_id(Kind::Interaction)?],
            TargetKind::Organization => vec![by_id(Kind::Organization)?],
            // The same words are stored once for each person whom they speak of, and all those
            // copies are erased.
            TargetKind::Quotation => {
                let link = self
                    .state
                    .record(target.id.parse().ok()?)
                    .filter(|link| self.shows(link))
                    .and_then(Entry::<Evidence>::of)?;
                self.get::<Mention>(link.subject)?;
                let all = self.state.referrers::<Evidence>(link.source).into_iter();
                all.filter(|other| (other.start, other.end) == (link.start, link.end))
                    .map(|other| other.id())
                    .collect()
            }
            TargetKind::RoomPerson => vec![by_id(Kind::RoomPerson)?],
            TargetKind::RoomFact => vec![by_id(Kind::RoomFact)?],
            // A caller cannot erase a promotion. Only the erasure of its origin starts from one.
            TargetKind::Promotion => return None,
            TargetKind::Import => vec![by_id(Kind::Import)?],
            TargetKind::Conversation => vec![origin(OriginKind::Conversation)?],
            TargetKind::Account => vec![origin(OriginKind::Account)?],
        };
        let choices = (target.kind == TargetKind::Person).then(Default::default);
        Some(Roots { kind: target.kind, records, with_sources, choices })
    }
}
