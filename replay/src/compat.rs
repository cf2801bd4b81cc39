//! Public items of earlier releases, kept so that programs written against them still build.

use kith_log::{Database, Result};
use kith_projections::answer::Renderer;

use crate::{
    Fold, Question,
    rebuild::{Rebuilt, rebuild_if_older},
};

#[doc(hidden)]
#[deprecated(note = "use `rebuild_if_older`")]
pub async fn ensure_current(database: &Database) -> Result<Option<Rebuilt>> {
    rebuild_if_older(database, &|_| ()).await
}

impl Fold {
    #[doc(hidden)]
    #[deprecated(note = "use `renderer`")]
    pub fn lens(&self, question: &Question) -> Renderer<'_> {
        self.renderer(question)
    }
}
