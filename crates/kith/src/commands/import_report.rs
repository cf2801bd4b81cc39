//! Describes an import in words: its counts, what it left out, and what to do next.

use kith_domain::record::Tally;
use kith_projections::answer::{Import, ImportState, ImportSummary};

use crate::output::Lines;

/// How many of the messages that could not be read are listed without `--json`.
const FAILURES_SHOWN: usize = 10;

/// Adds an import's line in a list: its id, date and files, and under them its state and counts.
pub fn headline(lines: &mut Lines, import: &Import) {
    let date = import.recorded_at.get(..10).unwrap_or_default();
    lines.add(format!("{}  {date}  {}", import.id, import.inputs.join(", ")));
    lines.add(format!("    {}", state_and_counts(import)));
}

fn state_and_counts(import: &Import) -> String {
    let Tally { read, imported, duplicates, bulk, out_of_range, failed, .. } = import.tally;
    format!(
        "{}: {read} read, {imported} imported, {duplicates} duplicates, {bulk} bulk, {out_of_range} out of range, {failed} failed",
        import.state
    )
}

/// Says who joined, how many possible duplicates wait, and what to ask first.
fn describe_summary(lines: &mut Lines, summary: &ImportSummary, space_flags: &str) {
    let names: Vec<&str> = summary.people.iter().map(|person| &*person.display_name).collect();
    lines.add(match (summary.joined, summary.joined - names.len()) {
        (0, _) => "Nobody new joined the directory.".to_owned(),
        (_, 0) => format!("Joined the directory: {}.", names.join(", ")),
        (_, more) => format!("Joined the directory: {} and {more} more.", names.join(", ")),
    });
    if summary.possible_duplicates > 0 {
        let count = summary.possible_duplicates;
        lines.add(format!(
            "Possible duplicates to review: {count}. See them: kith people suggestions {space_flags}"
        ));
    }
    if let Some(question) = &summary.first_question {
        lines.add(format!("Try a question: kith context {} {space_flags}", shell_quoted(question)));
    }
}

/// Quotes a text so that a shell takes it as one word and expands nothing in it. The text has a name
/// that a stranger may have chosen, and the user is invited to paste it.
fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The date part of an RFC 3339 time.
fn day(time: &Option<String>) -> Option<&str> {
    time.as_ref()?.get(..10)
}

/// Says how many messages the date range left out and how to get them, if it left out any.
pub fn date_range_advice(import: &Import) -> Option<String> {
    let count = import.tally.out_of_range - import.tally.excluded - import.tally.over_cap;
    let bounds = [
        day(&import.since).map(|day| format!(" from {day} on")),
        day(&import.until).map(|day| format!(" before {day}")),
    ];
    let bounds: String = bounds.into_iter().flatten().collect();
    (count > 0).then(|| format!("Only messages{bounds} are taken, which leaves out {count}. To get them, import again with --all or --since DATE."))
}

/// Adds the full report of an import. `space_flags` go into the commands that it suggests.
pub fn describe(lines: &mut Lines, import: &Import, space_flags: &str) {
    lines.add(format!("{}  {}", import.id, state_and_counts(import)));
    if let Some((first, last)) = day(&import.earliest).zip(day(&import.latest)) {
        lines.add(format!("The input runs from {first} to {last}."));
    }
    let Tally { drafts, spam, suppressed, excluded, over_cap, selected, failed, distinct, .. } =
        import.tally;
    let reasons = [
        (drafts, "drafts"),
        (spam, "spam"),
        (suppressed, "erased or forgotten"),
        (excluded, "filtered out"),
        (over_cap, "over the cap"),
    ];
    let reasons: Vec<_> = reasons
        .iter()
        .filter(|reason| reason.0 > 0)
        .map(|(count, reason)| format!("{count} {reason}"))
        .collect();
    if !reasons.is_empty() {
        lines.add(format!("Among those not imported: {}.", reasons.join(", ")));
    }
    date_range_advice(import).iter().chain(&import.warnings).for_each(|advice| lines.add(advice));
    for failure in import.failures.iter().take(FAILURES_SHOWN) {
        lines.add(format!(
            "Skipped {} at offset {}: {}.",
            failure.file, failure.offset, failure.reason
        ));
    }
    if failed > FAILURES_SHOWN {
        lines.add("More were skipped; --json lists the first hundred.");
    }
    import.problem.iter().for_each(|problem| lines.add(format!("It stopped: {problem}.")));
    let id = import.id;
    match import.state {
        ImportState::Completed => {
            import.summary.iter().for_each(|summary| describe_summary(lines, summary, space_flags));
            lines.add(format!("See who is there: kith people list --sort recent {space_flags}"));
            lines.add(format!("Find what was said: kith search \"some words\" {space_flags}"));
        }
        ImportState::Preview => {
            let distinct =
                distinct.map(|count| format!(", {count} of them distinct")).unwrap_or_default();
            lines.add(format!("It would take up {selected} messages{distinct}. To start: kith import resume {id} {space_flags}"));
        }
        ImportState::Queued | ImportState::Running | ImportState::Yielding => {
            lines.add(format!("{} messages are left.", import.remaining))
        }
        _ => lines.add(format!("To go on: kith import resume {id} {space_flags}")),
    }
}
