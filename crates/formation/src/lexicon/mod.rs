//! The vocabulary: what is known about each English word. It is loaded once from the files in
//! `vocabulary/`, so teaching the extractor a word usually needs no change to the code.

mod class;
mod inflection;

pub use class::Class;
pub use inflection::form;

use std::sync::LazyLock;

use foldhash::HashMap;
use kith_domain::record::{InteractionKind, Predicate};

use self::{
    class::{GRAMMAR, NAMES, NOUNS, VERBS},
    inflection::{Spelling, inflections, with_s},
};

/// The gender of a name or a role, which decides whether "he" or "she" can refer to the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gender {
    Female,
    Male,
}

/// A word for what one person is to another, such as "sister" or "boss". The roles are listed in
/// `vocabulary/roles.txt`.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    /// The usual word for the role: "mother" for "mum". `_` joins two words.
    pub word: &'static str,
    /// The relationship that the role states.
    pub predicate: Predicate,
    pub gender: Option<Gender>,
    /// People seldom have two, as with "mother".
    pub is_single: bool,
    /// It can be used as a name or a title, as "Mum" is.
    pub is_name: bool,
    /// The word itself says that the relationship is over, as "ex-wife" does.
    pub is_ended: bool,
    /// The person with the role is the object of the predicate, not its subject. "My boss Ana"
    /// means that I report to Ana.
    pub is_upward: bool,
    pub is_plural: bool,
    /// It is a job, which counts as a role only beside a name: "my paralegal Ana", but not "my
    /// head".
    pub is_occupation: bool,
}

impl Role {
    /// The role for a job, such as "paralegal".
    fn occupation(word: &'static str, is_plural: bool) -> Role {
        Role {
            word,
            predicate: Predicate::Other,
            gender: None,
            is_single: false,
            is_name: false,
            is_ended: false,
            is_upward: false,
            is_plural,
            is_occupation: true,
        }
    }
}

/// The vocabulary's entry for one spelling. An unknown word has the default entry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    /// One bit for each [`Class`] that the word is in.
    classes: u128,
    /// The base form of a verb: "meet" for "met". It is empty for other words.
    pub lemma: &'static str,
    /// The verb forms that this spelling can be, as bits from [`form`].
    pub forms: u8,
    pub role: Option<Role>,
    /// The interaction that it names as a noun: "lunch".
    pub event: Option<InteractionKind>,
    /// The interaction that it names as a verb with an object: "met Ana".
    pub meeting: Option<InteractionKind>,
    /// The interaction that it names as a verb followed by "with": "argued with Ana".
    pub joint: Option<InteractionKind>,
    /// The relationship that it begins or ends as a verb: "marry", "divorce".
    pub predicate: Option<Predicate>,
}

impl Word {
    pub fn is(&self, class: Class) -> bool {
        self.classes & class.bit() != 0
    }

    pub fn is_any(&self, classes: &[Class]) -> bool {
        classes.iter().any(|class| self.is(*class))
    }

    /// Whether it is a function word, such as an article, a pronoun or a preposition.
    pub fn is_grammar(&self) -> bool {
        self.classes & GRAMMAR != 0 && !(self.is(Class::Filler) && self.is(Class::Common))
    }

    pub fn is_noun(&self) -> bool {
        self.classes & NOUNS != 0
    }

    pub fn is_given_name(&self) -> bool {
        self.classes & NAMES != 0
    }

    /// Whether it is a known English word. "Will" is, but "Maria" is only a name.
    pub fn is_ordinary(&self) -> bool {
        self.classes & !(NAMES | Class::Foreign.bit() | Class::NameParticle.bit()) != 0
            || self.role.is_some()
    }

    /// The gender of a given name, if the vocabulary lists one.
    pub fn gender(&self) -> Option<Gender> {
        let named = self.is(Class::Female).then_some(Gender::Female);
        named.or(self.is(Class::Male).then_some(Gender::Male))
    }
}

type Words = HashMap<String, Word>;

static UNKNOWN: LazyLock<Word> = LazyLock::new(Word::default);
static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let mut words = Words::default();
    let files = [
        include_str!("../../vocabulary/words.txt"),
        include_str!("../../vocabulary/verbs.txt"),
        include_str!("../../vocabulary/events.txt"),
        include_str!("../../vocabulary/names.txt"),
    ];
    files.into_iter().for_each(|file| add_classes(&mut words, file));
    lines(include_str!("../../vocabulary/roles.txt")).for_each(|line| add_role(&mut words, line));
    words
});

/// Looks up a word, which must be in lower case.
pub fn word(text: &str) -> &'static Word {
    WORDS.get(text).unwrap_or(&UNKNOWN)
}

/// The words that can be used as a name for someone with a role: "dad" and "papa" for "father".
pub fn names_for_role(role: &str) -> impl Iterator<Item = String> {
    let is_name = move |word: &Word| {
        word.role.is_some_and(|own| own.word == role && own.is_name && !own.is_plural)
    };
    WORDS.iter().filter(move |(_, word)| is_name(word)).map(|(text, _)| text.to_string())
}

/// The entry of a regular verb in one of the given forms. The past is preferred if several fit.
pub fn inflected(base: &str, forms: u8) -> &'static Word {
    let fitting = inflections(base, None).into_iter().rfind(|spelling| spelling.forms & forms != 0);
    word(fitting.as_ref().map_or(base, |spelling| &spelling.text))
}

/// The lines of a vocabulary file, without blank lines and comments.
pub fn lines(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Adds the words of a file of sections. A header `[class]` or `[class value]` is followed by lines
/// of words. Verbs are added in all their forms, and nouns with their plural. The `[irregular]`
/// section lists verbs as `go:went:gone`, and must come before any use of them.
fn add_classes(words: &mut Words, file: &'static str) {
    let mut section = None;
    let mut irregular = HashMap::default();
    for line in lines(file) {
        if let Some(header) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let (name, value) = header.split_once(' ').unwrap_or((header, ""));
            section = (name != "irregular")
                .then(|| (name.parse::<Class>().expect("a section is a class"), value));
            continue;
        }
        for entry in line.split(' ') {
            let Some((class, value)) = section else {
                let mut parts = entry.split(':');
                let mut next = || parts.next().expect("an irregular verb has three forms");
                irregular.insert(next(), [next(), next()]);
                continue;
            };
            let spellings = match class.bit() {
                bit if bit & VERBS != 0 => inflections(entry, irregular.get(entry)),
                bit if bit & NOUNS != 0 && entry.len() > 2 => {
                    vec![Spelling::new(entry, 0), Spelling::new(with_s(entry), 0)]
                }
                _ => vec![Spelling::new(entry, 0)],
            };
            for Spelling { text, forms } in spellings {
                let is_plural = text != entry;
                let word = words.entry(text).or_default();
                word.classes |= class.bit();
                if forms != 0 {
                    word.lemma = entry;
                    word.forms |= forms;
                }
                match class {
                    Class::Job if word.role.is_none() => {
                        word.role = Some(Role::occupation(entry, is_plural))
                    }
                    Class::Event => word.event = value.parse().ok(),
                    Class::Meet | Class::MeetAny => word.meeting = value.parse().ok(),
                    Class::Together => word.joint = value.parse().ok(),
                    Class::Tie | Class::Untie => word.predicate = value.parse().ok(),
                    _ => {}
                }
            }
        }
    }
}

/// Adds one line of `roles.txt`, whose header explains the fields.
fn add_role(words: &mut Words, line: &'static str) {
    let fields: Vec<&str> = line.split(' ').collect();
    let [predicate, gender, flags, word, ..] = fields[..] else {
        panic!("a role has four fields or more")
    };
    let role = Role {
        word,
        predicate: predicate.parse().expect("a role has a predicate"),
        gender: [("f", Gender::Female), ("m", Gender::Male)]
            .into_iter()
            .find(|one| one.0 == gender)
            .map(|one| one.1),
        is_single: flags.contains('1'),
        is_name: flags.contains('n'),
        is_ended: flags.contains('x'),
        is_upward: flags.contains('u'),
        is_plural: false,
        is_occupation: false,
    };
    for spelling in &fields[3..] {
        let is_plural = spelling.ends_with("children");
        words.entry(spelling.to_string()).or_default().role = Some(Role { is_plural, ..role });
        if spelling.len() > 2 {
            words.entry(with_s(spelling)).or_default().role =
                Some(Role { is_plural: true, ..role });
        }
    }
}
