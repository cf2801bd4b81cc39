//! Public items of earlier releases, kept so that programs written against them still build.

use kith_domain::Instant;

use crate::{
    Database, Result,
    erasure::{Staged, stored_plans},
};

#[doc(hidden)]
#[deprecated(note = "use `stored_plans`")]
pub async fn all(database: &Database) -> Result<Vec<(Staged, bool, Instant)>> {
    let plans = stored_plans(database).await?;
    Ok(plans.into_iter().map(|plan| (plan.staged, plan.has_begun, plan.expires_at)).collect())
}
