//! Readmissions, by which the owner allows something that was erased to be learned again.

use super::commands::NewReadmission;
use crate::{
    Id, Refusal, Result, Sensitivity,
    draft::Draft,
    record::{Erasure, OperationState, Readmission},
    text::validate,
};

/// Lifts all the suppressions of one erasure, or those of one address, number or handle. Returns
/// the id of the readmission.
pub fn readmit(draft: &mut Draft, request: &NewReadmission) -> Result<Id> {
    draft.require_owner("Authorization")?;
    let lifts = match (request.operation_id, request.kind, &request.value) {
        (Some(id), None, None) => {
            if draft.find::<Erasure>("operation_id", id)?.body.state == OperationState::Preview {
                return Err(Refusal::conflict(
                    "operation_id",
                    "not_applied",
                    "is only a preview, and suppresses nothing",
                ));
            }
            vec![id]
        }
        (None, Some(kind), Some(value)) => {
            let country = request.country.as_deref().or(draft.state.country());
            let label = validate::label(kind, value, request.namespace.as_deref(), country)?;
            let suppressions = draft.state.suppressions(&draft.context.secret.address(&label));
            Some(suppressions)
                .filter(|suppressions| !suppressions.is_empty())
                .ok_or(Refusal::not_found("value"))?
        }
        _ => {
            return Err(Refusal::invalid(
                "operation_id",
                "or else `kind` and `value` are required",
            ));
        }
    };
    Ok(draft.add(Sensitivity::Public, Readmission { lifts }))
}
