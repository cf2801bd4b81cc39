//! Keeping a spreadsheet from running the text of a cell as a formula.

/// Whether a cell starts as a formula does, after any apostrophes. Counting those too makes it
/// possible to tell an added apostrophe from one that the value had.
fn needs_guard(cell: &str) -> bool {
    cell.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Puts an apostrophe before a value that a spreadsheet could take for a formula.
pub fn guard(value: String) -> String {
    if needs_guard(&value) { format!("'{value}") } else { value }
}

/// Returns the value of a cell that was guarded, either as `'+47` or as `="+47"`.
pub fn unguard(cell: &str) -> &str {
    let guarded = cell.strip_prefix('\'').filter(|_| needs_guard(cell));
    guarded.or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"')).unwrap_or(cell)
}
