//! Finds the person whom a PERSON argument means. The argument may be an id, a name, an address, or
//! a role such as "my sister".

use anyhow::{Result, anyhow, bail};
use kith_domain::{Id, Refusal, Sensitivity};
use kith_service::{Error, Moment};

use super::Session;
use crate::output;

/// The person whom an argument was taken to mean.
struct PersonMatch {
    id: Id,
    /// Whether the match is only likely, and not certain.
    is_likely: bool,
}

/// If the error is an ambiguous name, lists the people whom it may mean. The list goes to standard
/// error, so that it cannot be taken for the command's output. Returns the error.
pub fn print_candidates(error: Error) -> anyhow::Error {
    if let Error::Ambiguous { candidates, .. } = &error {
        for candidate in candidates {
            let last_contact =
                candidate.last_contact.iter().map(|date| format!("last contact {date}"));
            let details = [candidate.description.clone()]
                .into_iter()
                .chain(candidate.addresses.clone())
                .chain(last_contact);
            let details: Vec<_> = details.filter(|detail| !detail.is_empty()).collect();
            let line = format!(
                "{}  {}  {}",
                candidate.person.id,
                candidate.person.display_name,
                details.join("; ")
            );
            eprintln!("{}", output::escape_for_terminal(line.trim_end()));
        }
    }
    error.into()
}

impl Session<'_> {
    /// The person whom `argument` means at `moment`. A likely match is accepted, with a notice on
    /// standard error.
    pub async fn person_at(&self, argument: &str, moment: &Moment) -> Result<Id> {
        Ok(self.find_person(argument, moment).await?.id)
    }

    /// Calls `person_at` for each argument.
    pub async fn people_at(&self, arguments: &[String], moment: &Moment) -> Result<Vec<Id>> {
        let mut people = Vec::new();
        for name in arguments {
            people.push(self.person_at(name, moment).await?);
        }
        Ok(people)
    }

    /// The person whom `argument` means now, for a command that changes them. With `is_applied` the
    /// user will see no preview, so a match that is only likely is refused.
    pub async fn person_to_change(&self, argument: &str, is_applied: bool) -> Result<Id> {
        self.named_space()?;
        let PersonMatch { id, is_likely } =
            self.find_person(argument, &Moment::now(Sensitivity::Restricted)).await?;
        if is_likely && is_applied {
            bail!("nothing was changed; with --yes, give the person's own name or their id");
        }
        Ok(id)
    }

    async fn find_person(&self, argument: &str, moment: &Moment) -> Result<PersonMatch> {
        let caller = self.reader().await?;
        let found = self.kith.people.find_person(&caller, moment, "PERSON", argument).await;
        let found = found.map_err(|error| match error {
            Error::Refused(Refusal::NotFound { .. }) => {
                anyhow!("nobody has that name or address; `kith people list --text` searches by the start of one")
            }
            other => print_candidates(other),
        })?;
        if found.is_likely {
            for candidate in self.kith.people.candidates(&caller, moment, &[found.id]).await? {
                eprintln!(
                    "Likely match: {}  {}",
                    candidate.person.id,
                    output::escape_for_terminal(&candidate.person.display_name)
                );
            }
        }
        Ok(PersonMatch { id: found.id, is_likely: found.is_likely })
    }
}
