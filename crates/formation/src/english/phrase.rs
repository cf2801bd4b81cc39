//! What is found about the people in a sentence: names, phrases, lists, and the relationships that
//! roles state.

use std::ops::Range;

use super::entities::{Confidence, Referent};
use crate::lexicon::Role;

/// Tokens that may be a person's name.
pub struct PersonName {
    pub name: Range<usize>,
    pub confidence: Confidence,
}

/// Words that refer to one or more people: "Ana", "she", "my parents Ana and Bo".
#[derive(Clone, Debug)]
pub struct Phrase {
    pub range: Range<usize>,
    /// Where a quote about them can begin. It is at the name, if there is one.
    pub core: usize,
    pub who: Vec<Referent>,
    /// It says what a subject is, as "my dentist" does in "Ana is my dentist".
    pub is_predicate: bool,
    /// It is followed by a possessive "'s", as in "Ana's car".
    pub is_possessor: bool,
    /// Words beside the name that give their job: "Ana, a nurse at St Mary's," or "a nurse called
    /// Ana".
    pub aside: Option<Range<usize>>,
}

impl Phrase {
    pub fn new(range: Range<usize>, who: Vec<Referent>) -> Phrase {
        Phrase {
            core: range.start,
            range,
            who,
            is_predicate: false,
            is_possessor: false,
            aside: None,
        }
    }
}

/// The people in a list such as "Ana, Bo and Cy". One person alone is a list too.
pub struct PeopleList {
    pub people: Vec<Referent>,
    /// The index of the token after the list.
    pub end: usize,
}

/// A list that may be the subject of the verb after it.
pub struct SubjectList {
    pub people: Vec<Referent>,
    /// The index of its first token.
    pub start: usize,
}

/// The relationship that a role phrase states, as "my sister Maya" does.
pub struct RoleRelationship {
    /// The person who has the role: Maya.
    pub holder: Referent,
    pub role: Role,
    /// The person whose sister, boss or friend they are: the author.
    pub anchor: Referent,
    /// The tokens to quote.
    pub range: Range<usize>,
    /// The phrase says that the relationship is over: "my former boss".
    pub is_former: bool,
    /// The index of "is" or "was", if the role is said of a subject: "Maya is my sister".
    pub verb: Option<usize>,
}
