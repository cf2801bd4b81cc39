//! Relationships as edges between the owner, people and organizations.

use itertools::Itertools;
use kith_domain::{
    Id,
    dates::Holds,
    record::{Assertion, AssertionKind, Party},
};
use kith_log::Result;
use uuid::Uuid;

use crate::{Reader, answer::Renderer, fold::party_id, schema::LIVE};

/// A visible relationship that is not tentative. The owner's id is [`Id::NIL`].
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    pub claim: Id,
    /// The surviving ids of its subject and its object.
    pub ends: [Id; 2],
    pub has_organization: bool,
}

fn tie(renderer: &Renderer, claim: Id, with_past: bool) -> Option<Tie> {
    let stored = renderer.view.get::<Assertion>(claim)?;
    let parties = stored.claim.parties();
    let is_usable =
        |party: &Party| !matches!(party, Party::Agent | Party::Mention { person: None, .. });
    let is_wanted = with_past || stored.holds(renderer.as_of) != Holds::No;
    let ends = parties
        .iter()
        .map(|party| party.person().map_or(party_id(*party), |id| renderer.view.survivor(id)));
    (is_wanted && !stored.making.tentative && parties.iter().all(is_usable)).then_some(Tie {
        claim,
        ends: ends.collect_array()?,
        has_organization: parties.iter().any(|party| matches!(party, Party::Organization(_))),
    })
}

impl Reader {
    /// The newest `most` ties of some parties that hold at the time asked or, `with_past`, had begun by then.
    pub async fn ties_of(
        &mut self,
        parties: &[Id],
        with_past: bool,
        most: usize,
    ) -> Result<Vec<Tie>> {
        let members = self.survivors().await?.with_members(parties);
        let mut sql = self.sql();
        let as_of = sql.arg(self.cut.as_of.0);
        let has_not_ended = if with_past { String::new() } else { format!(" AND ends > {as_of}") };
        let text = format!(
            "SELECT DISTINCT hit.record FROM unnest({}) who, LATERAL (
                SELECT record FROM {LIVE}.claim c WHERE {} AND party = who AND kind = {}
                AND active AND starts <= {as_of}{has_not_ended} OFFSET 0) hit
             ORDER BY 1 DESC LIMIT {}",
            sql.ids(&members),
            sql.seen_claim("c"),
            AssertionKind::Relationship as i16,
            sql.arg(most as i64),
        );
        let claims = sql.fetch::<(Uuid,)>(&mut self.tx, text).await?;
        self.resolve(|renderer| {
            claims.iter().filter_map(|(id,)| tie(renderer, Id(*id), with_past)).collect()
        })
        .await
    }

    /// The organizations whose names have every word of a text, whole.
    pub async fn organizations_called(&mut self, name: &str) -> Result<Vec<Id>> {
        let words = kith_domain::normalise::search_words(name);
        let holders = self.holders_of(&words).await?.into_iter().reduce(|one, other| &one & &other);
        let holders = holders.into_iter().flatten().sorted().collect_vec();
        self.resolve(|renderer| {
            holders.iter().copied().filter(|id| renderer.organization(*id).is_some()).collect()
        })
        .await
    }
}
