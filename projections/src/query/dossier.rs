//! The past versions of a person's written dossier.

use kith_domain::{Entry, Id, record::Dossier};
use kith_log::Result;

use crate::{Reader, answer::DossierRevision};

impl Reader {
    /// The latest visible revisions of a person's written dossier, oldest first. The list is empty
    /// if none was ever written.
    pub async fn dossier_history(&mut self, person: Id) -> Result<Vec<DossierRevision>> {
        let dossier = self.resolve(|renderer| Some(renderer.view.dossier_of(person)?.id())).await?;
        let Some(dossier) = dossier else { return Ok(Vec::new()) };
        let revisions = self.revisions_of(dossier).await?;
        self.resolve(|renderer| {
            let visible = revisions.iter().filter(|revision| renderer.view.shows(revision));
            visible.filter_map(|revision| Entry::of(revision)).map(render).collect()
        })
        .await
    }
}

fn render(dossier: Entry<Dossier>) -> DossierRevision {
    DossierRevision {
        revision: dossier.revision.number,
        text: dossier.text.clone(),
        reason: dossier.reason.clone(),
        actor: dossier.revision.by,
        recorded_at: dossier.revision.recorded_at.to_string(),
    }
}
