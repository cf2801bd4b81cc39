//! Spells the forms of verbs and the plurals of nouns, so that the vocabulary need only list base
//! forms.

/// The forms of a verb, as bits. One spelling may be several forms: "put" is three.
pub mod form {
    /// "take"
    pub const BASE: u8 = 1;
    /// "takes"
    pub const THIRD: u8 = 2;
    /// "took"
    pub const PAST: u8 = 4;
    /// "taken"
    pub const PARTICIPLE: u8 = 8;
    /// "taking"
    pub const GERUND: u8 = 16;
}

/// One way to write a word, with the verb forms that it stands for.
pub struct Spelling {
    pub text: String,
    pub forms: u8,
}

impl Spelling {
    pub fn new(text: impl Into<String>, forms: u8) -> Spelling {
        Spelling { text: text.into(), forms }
    }
}

/// The plural of a noun, or the third person of a verb: "cats", "tries", "goes".
pub fn with_s(base: &str) -> String {
    match base.strip_suffix('y').filter(|rest| !rest.ends_with(['a', 'e', 'o', 'u'])) {
        Some(rest) => format!("{rest}ies"),
        None if ["s", "sh", "ch", "x", "go", "do"].iter().any(|end| base.ends_with(end)) => {
            format!("{base}es")
        }
        None => format!("{base}s"),
    }
}

/// All spellings of a verb. `irregular` is its past and its participle, if they are irregular.
pub fn inflections(base: &str, irregular: Option<&[&str; 2]>) -> Vec<Spelling> {
    use form::{BASE, GERUND, PARTICIPLE, PAST, THIRD};
    let bare = base.strip_suffix('e').unwrap_or(base);
    let mut stems = vec![bare.to_owned()];
    if let [.., before, b'a' | b'e' | b'i' | b'o' | b'u', last] = base.as_bytes()
        && !b"aeiou".contains(before)
        && !b"aeiouwxy".contains(last)
    {
        // Whether a last consonant doubles depends on stress, so both spellings are kept. Most
        // short verbs keep only the doubled one, because the other belongs to a different verb:
        // "hoped" is not a form of "hop".
        stems.retain(|_| base.len() > 4 || base == "open" || base == "edit" || base == "exit");
        stems.push(format!("{base}{}", *last as char));
    }
    let mut all = vec![(base.to_owned(), BASE)];
    match base {
        "be" => all.extend(
            [("am", BASE), ("are", BASE), ("is", THIRD), ("were", PAST), ("being", GERUND)]
                .map(|(text, form)| (text.into(), form)),
        ),
        "have" => all.extend([("has".into(), THIRD), ("having".into(), GERUND)]),
        _ => {
            let kept = base.ends_with("ee").then_some(base);
            all.extend(stems.iter().map(|stem| (format!("{}ing", kept.unwrap_or(stem)), GERUND)));
            all.push((with_s(base), THIRD));
        }
    }
    match (irregular, with_s(base).strip_suffix("ies").filter(|_| base.ends_with('y'))) {
        (Some([past, participle]), _) => {
            all.extend([(past.to_string(), PAST), (participle.to_string(), PARTICIPLE)])
        }
        (None, Some(stem)) => all.push((format!("{stem}ied"), PAST | PARTICIPLE)),
        (None, None) => {
            all.extend(stems.iter().map(|stem| (format!("{stem}ed"), PAST | PARTICIPLE)))
        }
    }
    match base {
        "get" => all.push(("got".into(), PARTICIPLE)),
        "learn" | "dream" => all.push((format!("{base}ed"), PAST | PARTICIPLE)),
        // "Found" is nearly always the past of "find", so it is not listed as a base form.
        "found" => _ = all.remove(0),
        _ => {}
    }
    all.into_iter().map(|(text, forms)| Spelling { text, forms }).collect()
}
