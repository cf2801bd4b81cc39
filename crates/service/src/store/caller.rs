//! Who is calling, in which space, and what they may see and do there.

use kith_domain::{
    Actor, ActorKind, Id, Matters, Refusal, Scope, Seat, Sensitivity, Viewer, limits,
};
use strum::VariantArray;

use crate::{Error, Result};

/// Every use case takes one of these. It comes from a token, or from the operator's command line.
#[derive(Clone, Debug)]
pub struct Caller {
    pub space: Id,
    /// The owner or agent whose authority the writes have. Its id goes into their envelopes.
    pub actor: Actor,
    /// Identifies the caller across all the spaces that they can pick.
    pub principal: Id,
    /// Decides which rooms' and matters' records they see.
    pub viewer: Viewer,
    pub scopes: Vec<Scope>,
    /// They see no record that is more sensitive than this.
    pub ceiling: Sensitivity,
}

impl Caller {
    /// A caller with every scope and no ceiling.
    pub(crate) fn unrestricted(space: Id, actor: Actor) -> Caller {
        Caller {
            space,
            actor,
            principal: actor.id,
            viewer: Viewer::OPERATOR,
            scopes: Scope::VARIANTS.to_vec(),
            ceiling: Sensitivity::Restricted,
        }
    }

    /// Kith itself, as the caller of its background work.
    pub(crate) fn system(space: Id) -> Caller {
        Caller::unrestricted(space, Actor::SYSTEM)
    }

    /// Refuses a caller who lacks a scope.
    pub fn require(&self, scope: Scope) -> Result<()> {
        self.scopes.contains(&scope).then_some(()).ok_or(Error::MissingScope(scope))
    }

    /// Refuses an agent, and a human who was granted the space without the right to govern it.
    pub(crate) fn require_governor(&self, field: &str) -> Result<()> {
        if self.viewer.seat != Seat::Operator {
            return Err(Refusal::owner_required(field).into());
        }
        Ok(())
    }

    /// The same caller, with no more than an agent's authority.
    pub fn as_agent(&self) -> Caller {
        self.as_agent_in(Seat::Outside)
    }

    /// The same caller as an agent that sees what `seat` allows, such as one turn in a chat room.
    pub(crate) fn as_agent_in(&self, seat: Seat) -> Caller {
        Caller {
            actor: Actor { kind: ActorKind::Agent, ..self.actor },
            viewer: Viewer { seat, ..self.viewer },
            ..self.clone()
        }
    }

    /// The same caller, who sees no memories that belong to a matter other than this one.
    pub(crate) fn within_matter(&self, matter: Option<&str>) -> Result<Caller> {
        limits::check_chars("matter", matter.unwrap_or_default().trim(), limits::NAME_CHARS)?;
        let matters = Matters::Within(kith_domain::matter_key(matter));
        Ok(Caller { viewer: Viewer { matters, ..self.viewer }, ..self.clone() })
    }

    /// The same caller, without the right to read messages or passages of them.
    pub fn without_sources(&self) -> Caller {
        let mut caller = self.clone();
        caller.scopes.retain(|scope| *scope != Scope::SourcesRead);
        caller.viewer.opens_sources = false;
        caller
    }

    /// The same caller, seeing no more than `ceiling`.
    pub fn clamped(&self, ceiling: Sensitivity) -> Caller {
        Caller { ceiling: self.ceiling.min(ceiling), ..self.clone() }
    }
}
