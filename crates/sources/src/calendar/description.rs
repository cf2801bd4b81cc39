//! Turning the description of an event into the plain words that a person wrote.

use itertools::Itertools;

use crate::mail::html;

/// A description that has one of these is HTML. Google writes it so, and does not say that it has.
const HTML_MARKS: &[&str] =
    &["<br", "<html", "</a>", "</p>", "</b>", "</i>", "</u>", "</li>", "</div>", "</span>"];
/// The line that Google puts before and after the instructions for joining a call starts like this.
const GOOGLE_DIVIDER: &str = "-::~:~::~";
/// The line that Teams puts before and after its instructions starts like this.
const TEAMS_DIVIDER: &str = "____________________";

/// The description without markup, and without the links and passcodes that Google Meet and Teams add.
pub fn plain_text(description: &str) -> String {
    let lowered = description.to_ascii_lowercase();
    let text = match HTML_MARKS.iter().any(|mark| lowered.contains(mark)) {
        true => html::to_text(&description.replace('\n', "<br>")),
        false => description.to_owned(),
    };
    let mut lines = text.lines().collect_vec();
    remove_section(&mut lines, GOOGLE_DIVIDER, "");
    remove_section(&mut lines, TEAMS_DIVIDER, "teams.microsoft.com");
    lines.join("\n").trim().to_owned()
}

/// Removes the lines from the last divider before `sign` up to the next divider, or else to the end.
fn remove_section(lines: &mut Vec<&str>, divider: &str, sign: &str) {
    let dividers = lines.iter().positions(|line| line.trim_start().starts_with(divider));
    let mut sections = dividers.chain([lines.len()]).tuple_windows();
    let has_sign = |(first, next): &(usize, usize)| {
        lines[*first..*next].iter().any(|line| line.contains(sign))
    };
    if let Some((first, next)) = sections.find(has_sign) {
        lines.drain(first..lines.len().min(next + 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_the_instructions_for_joining_are_removed() {
        let line = "_".repeat(40);
        for (description, expected) in [
            ("Bring <b>maps</b> &amp; tea<br>Then lunch".into(), "Bring maps & tea\nThen lunch"),
            ("Ask <bo@example.org> if 1 < 2".into(), "Ask <bo@example.org> if 1 < 2"),
            ("Maps\n-::~:~::~:~::-\nPIN: 1\n-::~:~::~:~::-\nTea".into(), "Maps\nTea"),
            (format!("Maps\n{line}\nhttps://teams.microsoft.com/l/1\nCode: 1\n{line}"), "Maps"),
            (format!("Maps\n{line}\nTea"), &format!("Maps\n{line}\nTea")),
        ] {
            assert_eq!(plain_text(&description), expected);
        }
    }
}
