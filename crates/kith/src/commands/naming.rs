//! Taking a name, a role or an address on the command line wherever a person's id is wanted.

use anyhow::{Result, anyhow, bail};
use kith_domain::{Id, Refusal, Sensitivity};
use kith_service::{Error, Moment};

use super::Session;
use crate::output;

/// Puts an error's candidates on standard error, where they cannot be taken for the command's output.
pub fn list_candidates(error: Error) -> anyhow::Error {
    if let Error::Ambiguous { candidates, .. } = &error {
        for one in candidates {
            let last_contact = one.last_contact.iter().map(|date| format!("last contact {date}"));
            let details = [one.description.clone()]
                .into_iter()
                .chain(one.addresses.clone())
                .chain(last_contact);
            let details: Vec<_> = details.filter(|detail| !detail.is_empty()).collect();
            let line =
                format!("{}  {}  {}", one.person.id, one.person.display_name, details.join("; "));
            eprintln!("{}", output::plain(line.trim_end()));
        }
    }
    error.into()
}

impl Session<'_> {
    /// The person whom an argument means at a moment. A likely match is taken, and said to be one.
    pub async fn person_at(&self, typed: &str, moment: &Moment) -> Result<Id> {
        Ok(self.find_person(typed, moment).await?.0)
    }

    pub async fn people_at(&self, typed: &[String], moment: &Moment) -> Result<Vec<Id>> {
        let mut people = Vec::new();
        for name in typed {
            people.push(self.person_at(name, moment).await?);
        }
        Ok(people)
    }

    /// The same for a change. If it is applied with no preview, a likely match is not enough.
    pub async fn person_to_change(&self, typed: &str, is_applied: bool) -> Result<Id> {
        self.named_space()?;
        let (id, is_likely) =
            self.find_person(typed, &Moment::now(Sensitivity::Restricted)).await?;
        if is_likely && is_applied {
            bail!("nothing was changed; with --yes, give the person's own name or their id");
        }
        Ok(id)
    }

    async fn find_person(&self, typed: &str, moment: &Moment) -> Result<(Id, bool)> {
        let caller = self.reader().await?;
        let found = self.kith.find_person(&caller, moment, "PERSON", typed).await;
        let found = found.map_err(|error| match error {
            Error::Refused(Refusal::NotFound { .. }) => {
                anyhow!("nobody has that name or address; `kith people list --text` searches by the start of one")
            }
            other => list_candidates(other),
        })?;
        if found.is_likely {
            for one in self.kith.candidates(&caller, moment, &[found.id]).await? {
                eprintln!(
                    "Likely match: {}  {}",
                    one.person.id,
                    output::plain(&one.person.display_name)
                );
            }
        }
        Ok((found.id, found.is_likely))
    }
}
