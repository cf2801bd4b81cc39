//! Taking titles, degrees, jobs and departments off the display name of a mail address.

use itertools::Itertools;
use kith_domain::{normalise, record::Policy};

/// Titles that go before a name. "Mr" and "Mrs" are not here: they tell two people apart.
const TITLES: &str = "dr dra dott dottssa doctor prof professor professorin rev revd ing dipling \
    diplkfm mag mudr judr rndr avv med rer nat phil jur habil";
/// Degrees and licences that cannot be a name or a pair of initials.
const DEGREES: &str = "phd dphil psyd edd pharmd mba msc bsc beng meng mphil llm llb cpa cfa cfp \
    esq esquire dds dmd dvm mph msw lcsw pmp cissp facs frcs frcp obe mbe cbe md";
/// Degrees that count only after a comma, because they could be a surname.
const SHORT_DEGREES: &str = "ma ms ba bs jd do rn np pe qc kc";
/// Words that show a job or a department.
const JOB_WORDS: &str = "ceo cfo cto coo cio vp svp evp president director manager head chief \
    officer founder cofounder owner partner principal engineer developer analyst consultant \
    architect designer assistant associate coordinator specialist advisor adviser attorney \
    solicitor counsel realtor broker agent editor producer recruiter lecturer secretary treasurer \
    sales marketing finance legal accounting accounts engineering operations purchasing research \
    support hr it dept department division geschaftsfuhrer geschaftsfuhrerin leiter leiterin \
    abteilung vertrieb einkauf directeur directrice responsable gerente directora ventas direttore";
/// What stands between a name and a firm or a department.
const SEPARATORS: [&str; 9] = [":", "|", " - ", " – ", " — ", " / ", " // ", " • ", " · "];

/// Whether a list has a word, which may have dots and accents, as "Ph.D." has.
fn is_in(list: &str, word: &str) -> bool {
    let word = normalise::searchable(word).replace(' ', "");
    list.split_whitespace().contains(&word.as_str())
}

fn word_count(text: &str) -> usize {
    text.split([' ', ',']).filter(|word| !word.is_empty()).count()
}

/// Whether a text holds a word for a firm or a group, such as "Ltd" or "Team".
fn names_a_group(text: &str) -> bool {
    let group_words = &Policy::standard().group_words;
    normalise::searchable(text).split(' ').any(|word| group_words.contains(word))
}

/// Whether a word of a name, other than an initial, occurs in a text such as an address.
pub fn shows_in(name: &str, text: &str) -> bool {
    let text = normalise::searchable(text);
    normalise::searchable(name).split(' ').any(|word| word.len() > 2 && text.contains(word))
}

/// Whether the text after a comma is a degree, a job or a department, and not a given name.
pub fn is_qualification(text: &str) -> bool {
    let is_degree = |word: &str| {
        let is_capitals = !word.contains(char::is_lowercase);
        is_title(word)
            || (is_in(DEGREES, word) && (!is_plain_word(word) || is_in("phd esq", word)))
            || (is_capitals && is_in(SHORT_DEGREES, word))
    };
    is_degree(text)
        || text.split_whitespace().all(is_degree)
        || text.split([' ', '-', '/']).any(|word| is_in(JOB_WORDS, word))
}

/// Returns the name alone: "Dr. Ana Ruiz, MBA" and "Ana Ruiz | Acme" both give "Ana Ruiz". Two
/// words are always left, so "Dr. Ruiz" stays as it is.
pub fn bare(name: &str, address: &str) -> String {
    let name = without_brackets(name, address);
    let name = personal_part(without_directory_code(&name), address);
    without_titles(&without_qualifications(name))
}

/// Drops remarks such as "[External]" and "(Sales)", unless the name is nothing else, or the remark
/// is what shows a firm's address to be a group's, as in "Acme Tools [Support]".
fn without_brackets(name: &str, address: &str) -> String {
    let mut depth = 0_usize;
    let outside = name.chars().filter(|character| {
        let was_outside = depth == 0;
        match character {
            '(' | '[' | '{' | '（' | '【' => depth += 1,
            ')' | ']' | '}' | '）' | '】' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside && depth == 0
    });
    let outside = outside.collect::<String>().split_whitespace().join(" ");
    let local = address.split('@').next().unwrap_or(address);
    let shows_group = outside != name && names_a_group(name) && !shows_in(&outside, local);
    // The mark of a program, as in "release[bot]", is what keeps it out of the directory.
    let is_kept = !outside.contains(char::is_alphabetic) || shows_group || name.ends_with("[bot]");
    if is_kept { name.to_owned() } else { outside }
}

/// Drops the code in capitals that some directories put after a name, as in "Ruiz, Ana HLTH:EX".
fn without_directory_code(name: &str) -> &str {
    let Some((rest, last)) = name.rsplit_once(' ') else { return name };
    let is_code = last.contains(':') && !last.contains(char::is_lowercase);
    if is_code && word_count(rest) > 1 && rest.contains(char::is_lowercase) { rest } else { name }
}

/// Picks the person's name from parts such as "Acme - Ana Ruiz". If no part is plainly a person's,
/// as in "Acme Tools - Support", the whole is kept, so that it is still seen to be a group's.
fn personal_part<'a>(name: &'a str, address: &str) -> &'a str {
    let mut parts = vec![name];
    for separator in SEPARATORS {
        parts = parts.into_iter().flat_map(|part| part.split(separator)).map(str::trim).collect();
    }
    // A slash without spaces follows a whole name, as in "Ana Ruiz/Sales".
    if let Some((first, rest)) = parts[0].split_once('/').filter(|(_, rest)| !rest.contains(' ')) {
        parts.splice(..1, [first, rest]);
    }
    if parts.len() == 1 {
        return name;
    }
    let (local, domain) = address.split_once('@').unwrap_or((address, ""));
    let whole_names = parts.iter().copied().filter(|part| word_count(part) > 1);
    let in_address = whole_names.filter(|part| shows_in(part, local));
    let first = parts[0];
    let is_first_a_name = word_count(first) > 1
        && (first.contains(',') || !(names_a_group(name) && shows_in(first, domain)));
    let chosen = in_address.min_by_key(|part| names_a_group(part));
    let chosen = chosen.filter(|part| !is_qualification(part) || *part == first);
    chosen.or(is_first_a_name.then_some(first)).unwrap_or(name)
}

/// Drops each degree, job or department that follows a whole name and a comma.
fn without_qualifications(name: &str) -> String {
    let mut kept = Vec::new();
    for part in name.split(',') {
        let has_whole_name = word_count(&kept.join(",")) > 1;
        if !has_whole_name || !is_qualification(part.trim()) {
            kept.push(part);
        }
    }
    kept.join(",")
}

/// Drops the titles before a name or a given name, and the degrees after it.
fn without_titles(name: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for word in name.split_whitespace() {
        let starts_part = kept.last().is_none_or(|last| last.ends_with(','));
        let is_degree = kept.len() > 1 && !is_plain_word(word) && is_in(DEGREES, word);
        if !(is_degree || (starts_part && is_title(word))) {
            kept.push(word);
        }
    }
    if kept.len() > 1 { kept.join(" ").trim_end_matches(',').to_owned() } else { name.to_owned() }
}

/// Whether a word is a title. Without its dot, one such as "Nat" or "Phil" is a given name.
fn is_title(word: &str) -> bool {
    let needs_no_dot = ["dr", "prof", "professor"].iter().any(|one| one.eq_ignore_ascii_case(word));
    needs_no_dot || (word.ends_with('.') && is_in(TITLES, word))
}

/// Whether a word is written as a name is, like the "Meng" of "Li Hua Meng" and unlike "MEng".
fn is_plain_word(word: &str) -> bool {
    word.chars().skip(1).all(char::is_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_degrees_jobs_and_departments_are_dropped() {
        for (name, expected) in [
            ("Ana Ruiz, Ph.D., MBA", "Ana Ruiz"),
            ("Ana Ruiz MSc", "Ana Ruiz"),
            ("Prof. Dr. med. Ana Ruiz", "Ana Ruiz"),
            ("Ruiz, Dr. Ana", "Ruiz, Ana"),
            ("Ruiz, Ana, RN", "Ruiz, Ana"),
            ("Ruiz, Ana HLTH:EX", "Ruiz, Ana"),
            ("Ruiz, Ana: Legal", "Ruiz, Ana"),
            ("Ana Ruiz, Sales Director", "Ana Ruiz"),
            ("Ana Ruiz - Support", "Ana Ruiz"),
            ("Ana Ruiz/Finance", "Ana Ruiz"),
            ("Acme Tools | Ana Ruiz", "Ana Ruiz"),
            ("[External] Ana Ruiz (she/her) [Oslo]", "Ana Ruiz"),
        ] {
            assert_eq!(bare(name, "aruiz@acme.example"), expected, "{name}");
        }
    }

    #[test]
    fn what_is_part_of_a_name_or_shows_a_group_stays() {
        for name in [
            "Dr. Ruiz",
            "Mrs Ana Ruiz",
            "Ana Ruiz, Jr.",
            "Ruiz Vega, Ana María",
            "Van Dyke, Phil",
            "Nat Ruiz Vega",
            "Li Hua Meng",
            "Wang Li, Meng",
            "Rahman, Md",
            "Acme Tools, Inc.",
            "Acme Tools - Support",
            "Acme Tools [Support]",
            "Ana Ruiz via Boats",
        ] {
            assert_eq!(bare(name, "aruiz@acme.example"), name);
        }
    }
}
