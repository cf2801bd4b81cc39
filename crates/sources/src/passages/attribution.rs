//! Recognising an attribution, the "On Monday, Ana wrote:" above a quoted mail, and reading the
//! author from it.

use super::{line::Line, vocabulary::WROTE};

/// The first words of the attributions that are long enough to be wrapped over several lines.
const OPENING_WORDS: [&str; 7] = ["on ", "am ", "le ", "el ", "em ", "op ", "il "];
/// A wrapped attribution takes at most this many lines.
const MAX_LINES: usize = 3;

/// If an attribution starts at the first of `lines`, the number of lines that it takes.
pub fn line_count(lines: &[Line]) -> Option<usize> {
    let may_wrap = OPENING_WORDS.iter().any(|word| lines[0].lowered.starts_with(word))
        && lines[0].content.contains(|c: char| c.is_ascii_digit());
    let max_lines = lines.len().min(if may_wrap { MAX_LINES } else { 1 });
    (1..=max_lines).find(|count| is_attribution(&lines[..*count], &lines[*count..]))
}

/// Whether `candidate` is a whole attribution. It must end in a colon. It also needs a number, an
/// address or a quoted line below it, so that a plain "She wrote:" in a story does not count.
fn is_attribution(candidate: &[Line], below: &[Line]) -> bool {
    let next = below.iter().take(3).find(|line| !line.content.is_empty());
    let quote_follows = next.is_some_and(Line::has_quote_mark);
    let names_a_writer = |line: &Line| {
        WROTE.iter().any(|verb| line.lowered.contains(verb))
            || (quote_follows && line.content.contains('@'))
            || line.has_address_and_clock()
    };
    let has_number_or_address =
        |line: &Line| line.content.contains(|c: char| c.is_ascii_digit() || c == '@');
    candidate[candidate.len() - 1].content.ends_with([':', '：'])
        && candidate.iter().any(names_a_writer)
        && (quote_follows || candidate.iter().any(has_number_or_address))
}

/// The name and address in the lines of an attribution, without its date and verb. They are the run
/// of words that holds an address or, if there is none, the last run of words after the date.
pub fn author(lines: &[Line]) -> Option<String> {
    let spaced =
        lines.iter().map(|line| line.content.replace('>', "> ")).collect::<Vec<_>>().join(" ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let is_date_or_verb = |word: &&str| {
        let lowered = word.to_lowercase();
        !word.contains('@')
            && (word.contains(|c: char| c.is_ascii_digit())
                || word.starts_with(char::is_lowercase)
                || ["am", "pm", "on", "gmt", "utc"].contains(&lowered.trim_matches([',', ':']))
                || WROTE.iter().any(|verb| lowered.contains(verb)))
    };
    let after_date = words.rsplit(|word| word.starts_with(|c: char| c.is_ascii_digit())).next()?;
    let runs: Vec<&[&str]> = words.split(is_date_or_verb).filter(|run| !run.is_empty()).collect();
    let addressed = runs.iter().copied().find(|run| run.iter().any(|word| word.contains('@')));
    let run =
        addressed.or_else(|| after_date.split(is_date_or_verb).rfind(|run| !run.is_empty()))?;
    Some(run.join(" ").trim_end_matches([':', ',']).to_owned())
}

#[cfg(test)]
mod tests {
    use super::{super::line::lines_of, *};

    #[test]
    fn an_attribution_gives_its_author_even_when_it_is_wrapped() {
        for (text, expected) in [
            ("On 2 Jan 2024, Bo Lund wrote:", Some("Bo Lund")),
            ("On 2 Jan 2024 at 10:00, Bo Lund\n<bo@x.org> wrote:", Some("Bo Lund <bo@x.org>")),
            ("Bo Lund wrote:\n> Coming?", Some("Bo Lund")),
            ("She wrote:\nDear diary", None),
        ] {
            let lines = lines_of(text);
            let found = line_count(&lines).and_then(|count| author(&lines[..count]));
            assert_eq!(found.as_deref(), expected, "{text}");
        }
    }
}
