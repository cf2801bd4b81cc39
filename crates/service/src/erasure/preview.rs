//! Making and storing the preview of an erasure, which the owner must then apply.

use kith_domain::{
    Id, Refusal,
    command::{ErasureRequest, ErasureStep, ErasureTarget},
    limits,
    record::{Choices, TargetKind},
};
use kith_log::Hash;
use kith_projections::{
    Reader,
    answer::{Operation, Written},
};
use uuid::Uuid;

use super::{Erasures, reach::Reach, steps::step_command};
use crate::{
    Answer, Caller, Error, Result,
    store::{Commit, RetryHashes, Write, WriteResult},
    validation::check_item_count,
};

impl Erasures {
    /// Works out and stores the preview that a request asks for. The caller must have taken a turn.
    pub(super) async fn preview(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        request: &ErasureRequest,
        choices: Choices,
    ) -> Result<WriteResult> {
        let target = request.target.as_ref().ok_or(Refusal::required("target"))?;
        let with_sources = request.with_sources.unwrap_or(false);
        let misplaced = |field| Refusal::invalid(field, "does not go with this preview");
        if request.operation_id.is_some() {
            return Err(misplaced("operation_id").into());
        }
        if with_sources && target.kind != TargetKind::Person {
            return Err(misplaced("with_sources").into());
        }
        let mut reader = self.store.reader_now(caller).await?;
        let roots = reader.resolve(|renderer| renderer.view.roots(target, with_sources)).await?;
        let mut roots = roots.ok_or(Refusal::not_found("id"))?;
        // Only the roots of a person have choices.
        let is_person = roots.choices.is_some();
        check_choices(&mut reader, is_person, &choices).await?;
        drop(reader);
        roots.choices = is_person.then_some(choices);
        let reach = self.reach(caller.space, roots, caller.ceiling, &[]).await?;
        if reach.has_unoffered_choice {
            let problem = "must hold only ids that a preview offered";
            return Err(Refusal::invalid("also", problem).into());
        }
        self.store_preview(caller, retry, reach).await
    }

    /// Makes the preview that answers a message such as "forget Maya". An agent may pass those words on,
    /// but only the owner can apply the preview. Sending the message again gives the same preview.
    pub(crate) async fn preview_forgetting(
        &self,
        caller: &Caller,
        message: Id,
        person: Id,
    ) -> Result<Answer<Operation>> {
        let id = preview_id(message, &self.store.keys.hash("preview", &[person.0.as_bytes()]));
        let _turn = self.take_turn().await?;
        let mut reader = self.store.reader_now(caller).await?;
        let target = ErasureTarget { kind: TargetKind::Person, id: person.to_string() };
        let (earlier_preview, roots) = reader
            .resolve(|renderer| (renderer.operation(id), renderer.view.roots(&target, false)))
            .await?;
        if let Some(body) = earlier_preview {
            return Ok(Answer { position: reader.cut.position, body });
        }
        drop(reader);
        let roots = roots.ok_or(Refusal::not_found("text"))?;
        let mut reach = self.reach(caller.space, roots, caller.ceiling, &[]).await?;
        reach.planned.id = id;
        let result = self.store_preview(caller, None, reach).await?;
        let Answer { position, body } = self.store.reply(caller, result, None).await?;
        let Written::Operation(operation) = body else { return Err(Error::Crashed) };
        Ok(Answer { position, body: *operation })
    }

    /// Stages an erasure and appends its preview. After a refusal or a retry, nothing stays staged.
    async fn store_preview(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        reach: Reach,
    ) -> Result<WriteResult> {
        // There may be many positions to stage, so that is done before the head is locked.
        let mut tx = self.store.database.write(&[caller.space]).await?;
        let staged = reach.stage(&mut tx, caller.space).await?;
        let withholdings = serde_json::to_vec(&reach.withholdings).map_err(|_| Error::Crashed)?;
        staged.store_withholdings(&mut tx, &withholdings).await?;
        let secret = self.store.keys.suppression_secret();
        let mut commit = Commit::lock(tx, &[caller.space], secret).await?;
        let command = step_command(ErasureStep::Preview(reach.planned));
        let result = commit.run(&Write { caller: caller.clone(), command, retry }).await?;
        if result.written().is_some() {
            commit.finish().await?;
        }
        Ok(result)
    }
}

/// Refuses choices if the target is not a person, or if they name a record that the caller cannot see.
async fn check_choices(reader: &mut Reader, is_person: bool, choices: &Choices) -> Result<()> {
    if !is_person && *choices != Choices::default() {
        let problem = "and the other choices go only with the preview of forgetting a person";
        return Err(Refusal::invalid("also", problem).into());
    }
    check_item_count("also", choices.also.len(), limits::OFFERED)?;
    // Counting looks every id up, so all the records are loaded by one query.
    let hidden_count = reader.resolve(|renderer| {
        let view = &renderer.view;
        let is_shown = |id: Id| view.state.record(id).is_some_and(|record| view.shows(record));
        choices.also.iter().filter(|id| !is_shown(**id)).count()
    });
    if hidden_count.await? > 0 { Err(Refusal::not_found("also").into()) } else { Ok(()) }
}

/// The id of the preview for one person whom a message asks to forget. It is the message's id with some
/// of the last 32 bits flipped. The very last is always flipped, so the two ids are never equal.
fn preview_id(message: Id, person_hash: &Hash) -> Id {
    let [first, second, third, fourth, ..] = *person_hash;
    let flipped_bits = u32::from_le_bytes([first | 1, second, third, fourth]);
    Id(Uuid::from_u128(message.0.as_u128() ^ u128::from(flipped_bits)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_never_has_the_id_of_its_message() {
        let message = Id(Uuid::from_u128(0xabcd_0000_0000));
        for (hash_byte, expected) in [(0x00, 0xabcd_0000_0001), (0x22, 0xabcd_2222_2223)] {
            assert_eq!(preview_id(message, &[hash_byte; 32]).0.as_u128(), expected);
        }
    }
}
