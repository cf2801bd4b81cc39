//! Describes an import in words: its counts, what it left out, and what to do next.

use kith_domain::record::Tally;
use kith_projections::answer::{Import, ImportState};

use crate::output::Lines;

/// How many of the messages that could not be read are listed without `--json`.
const FAILURES_SHOWN: usize = 10;

/// Adds one line with an import's id, state and counts.
pub fn headline(lines: &mut Lines, import: &Import) {
    let Tally { read, imported, duplicates, bulk, out_of_range, failed, .. } = import.tally;
    lines.add(format!(
        "{}  {}: {read} read, {imported} imported, {duplicates} duplicates, {bulk} bulk, {out_of_range} out of range, {failed} failed",
        import.id, import.state
    ));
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
    headline(lines, import);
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
