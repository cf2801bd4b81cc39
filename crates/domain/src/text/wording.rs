//! The words of a claim in their order, for telling whether two statements are the same claim.
//!
//! A [`stem_set`] is rough, so it only finds the claims that may be alike. A wording then confirms
//! it: order, prepositions, numbers and units all count. Nothing here is stored.

use super::{
    normalise,
    stem_set::{self, StemSet},
};

/// Words that change nothing about what is claimed.
const FILLERS: &str = "a absolutely actually already also always am an any anymore are be been did do does had has \
    have he her him his i im is it its ive just longer me more my now our quite really she some still that the \
    their them they too us very we will would you your";
/// Signs that are units or parts of a name, as in "C++", and so count as words.
const UNITS: &[char] = &['$', '€', '£', '¥', '₹', '₩', '₽', '¢', '%', '°', '#', '+'];
/// Prepositions that are dropped from the end of a wording.
const LAST_PREPOSITIONS: [&str; 4] = ["to", "for", "with", "from"];

/// The words of a claim that matter, in their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wording(Vec<String>);

/// Drops a final "s" that may mark a plural.
fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with('s')).unwrap_or(word)
}

impl Wording {
    /// Reads the wording of a text. `names` are the stems of the names of the claim's own parties,
    /// which are left out.
    pub fn of(text: &str, names: &StemSet) -> Wording {
        let mut words = Vec::new();
        for part in text.split_inclusive(UNITS) {
            let plain = part.trim_end_matches(UNITS);
            for word in normalise::searchable(plain).split([' ', '—', '–', '…', '“', '”'])
            {
                let stem = stem_set::stem(word);
                if stem_set::of_folded(word).contains(stem_set::NOT) {
                    words.push(stem_set::NOT.to_owned());
                } else if !word.is_empty()
                    && !names.contains(&stem)
                    && !FILLERS.split(' ').any(|filler| filler == word)
                {
                    words.push(word.to_owned());
                }
            }
            words.extend(Some(part[plain.len()..].to_owned()).filter(|unit| !unit.is_empty()));
        }
        // Leaving the name out of "send the report to Ana" leaves a "to" that says nothing.
        words.pop_if(|last| LAST_PREPOSITIONS.contains(&last.as_str()));
        Wording(words)
    }

    /// Whether all of its words stand in another wording, in the same order. The first word is usually a
    /// verb, and may be in another form there.
    pub fn is_within(&self, other: &Wording) -> bool {
        let mut theirs = other.0.iter();
        self.0.iter().enumerate().all(|(place, word)| {
            theirs.any(|their| {
                singular(their) == singular(word)
                    || place == 0
                        && self.0.len() > 1
                        && stem_set::stem(their) == stem_set::stem(word)
            })
        })
    }

    /// Whether two wordings have the same words in the same order, apart from plurals and the form
    /// of the first word.
    pub fn is_same_as(&self, other: &Wording) -> bool {
        self.0.len() == other.0.len() && self.is_within(other)
    }

    /// Returns the words, in the singular, from the first one whose stem is among `stems`.
    pub fn starting_at(&self, stems: &[&str]) -> Vec<&str> {
        let words =
            self.0.iter().skip_while(|word| !stems.contains(&stem_set::stem(word).as_str()));
        words.map(|word| singular(word)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_prepositions_numbers_and_units_count() {
        for (one, other, is_same) in [
            ("Tove prefers rowing to sailing", "Tove prefers sailing to rowing", false),
            ("Tove likes yoga before lunch", "Tove likes yoga after lunch", false),
            ("€40", "$40", false),
            ("Tove likes C#", "Tove likes C++", false),
            ("owes 4.5 kg", "owes 5.4 kg", false),
            ("Tove loves winning", "Tove loves wine", false),
            ("Tove is a nurse", "Tove was a nurse", false),
            ("Tove really loves peanuts", "She loves peanut", true),
            ("send Tove the report", "send the report to Tove", true),
        ] {
            let [first, second] = [one, other].map(|text| Wording::of(text, &stem_set::of("Tove")));
            assert_eq!(first.is_same_as(&second), is_same, "{one}; {other}");
        }
    }
}
