//! Spaces, and who is calling.

use kith_domain::{
    Actor, ActorKind, Id, Matters, Refusal, Scope, Seat, Sensitivity, SpaceName, Viewer,
    command::Command, limits,
};
use kith_log::Head;
use strum::VariantArray;
use uuid::Uuid;

use crate::{
    Error, Kith, Result,
    commit::{Commit, Job},
};

/// A space as people name it.
#[derive(Clone, Debug)]
pub struct Space {
    pub tenant: String,
    pub name: SpaceName,
}

#[derive(Clone, Debug)]
pub struct Caller {
    pub space: Id,
    pub actor: Actor,
    /// Who they are in every space that they can pick.
    pub principal: Id,
    pub viewer: Viewer,
    pub scopes: Vec<Scope>,
    pub ceiling: Sensitivity,
}

impl Caller {
    pub(crate) fn internal(space: Id, actor: Actor) -> Caller {
        Caller {
            space,
            actor,
            principal: actor.id,
            viewer: Viewer::OPERATOR,
            scopes: Scope::VARIANTS.to_vec(),
            ceiling: Sensitivity::Restricted,
        }
    }

    pub fn require(&self, scope: Scope) -> Result<()> {
        self.scopes.contains(&scope).then_some(()).ok_or(Error::MissingScope(scope))
    }

    /// The same caller, with no more than an agent's authority.
    pub fn as_agent(&self) -> Caller {
        self.seated(Seat::Outside)
    }

    pub(crate) fn seated(&self, seat: Seat) -> Caller {
        Caller {
            actor: Actor { kind: ActorKind::Agent, ..self.actor },
            viewer: Viewer { seat, ..self.viewer },
            ..self.clone()
        }
    }

    /// The same caller, at work on one matter or on none.
    pub(crate) fn within(&self, matter: Option<&str>) -> Result<Caller> {
        limits::check_chars("matter", matter.unwrap_or_default().trim(), limits::NAME_CHARS)?;
        let matters = Matters::Within(kith_domain::matter_key(matter));
        Ok(Caller { viewer: Viewer { matters, ..self.viewer }, ..self.clone() })
    }

    /// Refuses an agent, and a human who was granted the space without the right to govern it.
    pub(crate) fn require_governor(&self, field: &str) -> Result<()> {
        Ok((self.viewer.seat == Seat::Operator)
            .then_some(())
            .ok_or(Refusal::owner_required(field))?)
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

pub(crate) fn random_id() -> Id {
    Id(uuid::Builder::from_random_bytes(rand::random()).into_uuid())
}

pub(crate) fn is_shared(space: Option<&str>) -> bool {
    space.is_some_and(|name| name.starts_with("org:"))
}

impl Kith {
    /// The command line's caller in an existing space.
    pub async fn operator(&self, space: &Space) -> Result<Caller> {
        let id = self.find_space(space).await?.ok_or(Refusal::not_found("space"))?;
        let caller = Caller::internal(id, Actor::OPERATOR);
        let member = is_shared(Some(space.name.as_str())).then_some(caller.principal);
        Ok(Caller { viewer: Viewer { member, ..caller.viewer }, ..caller })
    }

    pub(crate) async fn find_space(&self, space: &Space) -> Result<Option<Id>> {
        let query = sqlx::query_scalar("SELECT id FROM kith.space WHERE tenant = $1 AND name = $2");
        let query = query.bind(&space.tenant).bind(space.name.as_str());
        Ok(query.fetch_optional(self.database.directory()).await?.map(Id))
    }

    /// `None` once it is erased.
    pub async fn space_name(&self, space: Id) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT name FROM kith.space WHERE id = $1").bind(space.0);
        Ok(query.fetch_one(self.database.directory()).await?)
    }

    /// Every space, with its tenant and name unless it was erased.
    pub async fn spaces(&self) -> Result<Vec<(Id, Option<Space>)>> {
        let query = sqlx::query_as("SELECT id, tenant, name FROM kith.space ORDER BY tenant, name");
        let rows: Vec<(Uuid, Option<String>, Option<String>)> =
            query.fetch_all(self.database.directory()).await?;
        let space = |tenant: Option<String>, name: Option<String>| {
            Some(Space { tenant: tenant?, name: name?.parse().ok()? })
        };
        Ok(rows.into_iter().map(|(id, tenant, name)| (Id(id), space(tenant, name))).collect())
    }

    /// Finds a space, or starts its log.
    pub async fn ensure_space(&self, space: &Space) -> Result<Id> {
        let length = space.tenant.chars().count();
        if !(1..=limits::NAME_CHARS).contains(&length) || space.tenant.contains(char::is_control) {
            return Err(Refusal::invalid("tenant", "must be one short line of text").into());
        }
        let id = random_id();
        let mut tx = self.database.administer().await?;
        let insert =
            sqlx::query("INSERT INTO kith.space VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        let insert = insert.bind(id.0).bind(&space.tenant).bind(space.name.as_str());
        if insert.execute(tx.connection()).await?.rows_affected() == 0 {
            return Ok(self.operator(space).await?.space);
        }
        Head::create(&mut tx, id).await?;
        let mut commit = Commit::within(tx, &[id], self.secret()).await?;
        commit.one(&Job::internal(id, Command::OpenSpace)).await?;
        commit.finish().await?;
        Ok(id)
    }
}
