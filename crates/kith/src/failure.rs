//! Reporting why a command failed, to a person and to a program.

use std::process::ExitCode;

use kith_http::ApiError;
use kith_service::Error;
use serde_json::json;

use crate::{args::UsageError, output};

/// Prints an error on standard error, and returns the exit status for it.
///
/// Under `--json`, standard output must hold one JSON value. If the command has printed no result, that
/// value is the error, in the shape that the HTTP API gives it.
pub fn report(error: anyhow::Error, is_json: bool) -> ExitCode {
    let message = format!("{error:#}");
    let is_bad_usage = error.is::<UsageError>();
    eprintln!("kith: {}", output::escape_for_terminal(&message));
    if is_json && !output::has_printed() {
        let (code, details) = match error.downcast::<Error>() {
            Ok(refusal @ (Error::Refused(_) | Error::Ambiguous { .. })) => {
                let problem = ApiError::from(refusal).problem;
                (problem.code, json!(problem.details))
            }
            Ok(Error::Input(_)) => ("unreadable_input", json!({})),
            _ if is_bad_usage => ("bad_usage", json!({})),
            _ => ("failed", json!({})),
        };
        let reply = json!({ "error": { "code": code, "message": message, "details": details } });
        // The error has been reported once already, so a failure to print it again is ignored.
        _ = output::print(true, &reply, |_, _| ());
    }
    ExitCode::from(if is_bad_usage { 2 } else { 1 })
}
