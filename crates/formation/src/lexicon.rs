//! The vocabulary, read once from the files in `vocabulary/`.

use std::sync::LazyLock;

use foldhash::HashMap;
use kith_domain::record::{InteractionKind, Predicate};

/// The sections of the files. A word may be in several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
#[rustfmt::skip]
pub enum Class {
    // Words that hold a sentence together.
    Determiner, Possessive, Preposition, Pronoun, Conjunction, Subordinator, QuestionWord, Modal,
    Negation, Adverb, Filler, Condition, Hedge,
    // Signs of what a sentence is, and parts of names.
    Joke, Title, Abbreviation, NameParticle, Former, Unreal, Fond, Secret, SecretOf, SecretValue,
    Pasted, Fiction, Machine, Directive, Draft, Partial, Money, Board, Favourite, Detail, Inquiry, Trait,
    Place, Brand, Foreign, Female, Male, Given,
    // Nouns, which also take a plural.
    Position, Founder, Investor, Trustee, Birthday, Keen, OrganizationWord, Job, Ailment, Venture, Belonging, Common, Event,
    // Verbs, which take all their forms.
    Say, Know, Doubt, Promise, Offer, Ask, Want, Owe, Introduce, Like, Bear, Dwell, Relocate,
    Habit, Diet, Work, Hire, Serve, Begin, Join, Land,
    Switch, Leave, Resign, Dismiss, Cease, Establish, Launch, Invest, Put, Sit, AnswerTo, Manage,
    Tie, Untie, Meet, MeetAny, Encounter, Together, Outing, DropIn, Deliver, Cancel, Task, Compose,
    Rework, Create, Forget, Ignore, Name, Verb,
}

impl Class {
    const fn bit(self) -> u128 {
        1 << self as u32
    }

    /// The bits of the classes from this one to another.
    const fn through(self, last: Class) -> u128 {
        (last.bit() << 1) - self.bit()
    }
}

const GRAMMAR: u128 = Class::Determiner.through(Class::Hedge);
const NAMES: u128 = Class::Female.through(Class::Given);
const NOUNS: u128 = Class::Position.through(Class::Event);
const VERBS: u128 = Class::Say.through(Class::Verb);

/// The forms of a verb. One spelling may be several.
pub mod form {
    pub const BASE: u8 = 1;
    pub const THIRD: u8 = 2;
    pub const PAST: u8 = 4;
    pub const PARTICIPLE: u8 = 8;
    pub const GERUND: u8 = 16;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gender {
    Female,
    Male,
}

/// What one person is to another.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    pub word: &'static str,
    pub predicate: Predicate,
    pub gender: Option<Gender>,
    pub is_single: bool,
    pub is_name: bool,
    pub is_ended: bool,
    /// Whether its holder is the predicate's object.
    pub is_upward: bool,
    pub is_plural: bool,
    /// A job, which is a role only beside a name: "my paralegal Ana", but not "my head".
    pub is_trade: bool,
}

impl Role {
    fn trade(word: &'static str, is_plural: bool) -> Role {
        let predicate = Predicate::Other;
        let gender = None;
        let no = false;
        Role {
            word,
            predicate,
            gender,
            is_single: no,
            is_name: no,
            is_ended: no,
            is_upward: no,
            is_plural,
            is_trade: true,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    classes: u128,
    pub lemma: &'static str,
    pub forms: u8,
    pub role: Option<Role>,
    /// What it stands for as a noun, as a verb with an object, and as a verb with "with".
    pub event: Option<InteractionKind>,
    pub meeting: Option<InteractionKind>,
    pub joint: Option<InteractionKind>,
    pub predicate: Option<Predicate>,
}

impl Word {
    pub fn is(&self, class: Class) -> bool {
        self.classes & class.bit() != 0
    }

    pub fn is_any(&self, classes: &[Class]) -> bool {
        classes.iter().any(|class| self.is(*class))
    }

    pub fn is_grammar(&self) -> bool {
        self.classes & GRAMMAR != 0 && !(self.is(Class::Filler) && self.is(Class::Common))
    }

    pub fn is_noun(&self) -> bool {
        self.classes & NOUNS != 0
    }

    pub fn is_given_name(&self) -> bool {
        self.classes & NAMES != 0
    }

    /// Whether it is an English word, and not just a name.
    pub fn is_ordinary(&self) -> bool {
        self.classes & !(NAMES | Class::Foreign.bit() | Class::NameParticle.bit()) != 0
            || self.role.is_some()
    }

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
        include_str!("../vocabulary/words.txt"),
        include_str!("../vocabulary/verbs.txt"),
        include_str!("../vocabulary/events.txt"),
        include_str!("../vocabulary/names.txt"),
    ];
    files.into_iter().for_each(|file| add_classes(&mut words, file));
    lines(include_str!("../vocabulary/roles.txt")).for_each(|line| add_role(&mut words, line));
    words
});

/// Looks up a word in lower case.
pub fn word(text: &str) -> &'static Word {
    WORDS.get(text).unwrap_or(&UNKNOWN)
}

/// The words that can be a name for whoever has a role, as "dad" and "papa" are for "father".
pub fn names_for_role(role: &str) -> impl Iterator<Item = String> {
    let is_name = move |word: &Word| {
        word.role.is_some_and(|own| own.word == role && own.is_name && !own.is_plural)
    };
    WORDS.iter().filter(move |(_, word)| is_name(word)).map(|(text, _)| text.to_string())
}

/// A regular verb in one of some forms, the past by preference.
pub fn inflected(base: &str, forms: u8) -> &'static Word {
    let fitting = inflections(base, None).into_iter().rfind(|(_, own)| own & forms != 0);
    word(fitting.as_ref().map_or(base, |(spelling, _)| spelling))
}

pub fn lines(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn with_s(base: &str) -> String {
    match base.strip_suffix('y').filter(|rest| !rest.ends_with(['a', 'e', 'o', 'u'])) {
        Some(rest) => format!("{rest}ies"),
        None if ["s", "sh", "ch", "x", "go", "do"].iter().any(|end| base.ends_with(end)) => {
            format!("{base}es")
        }
        None => format!("{base}s"),
    }
}

/// A verb's spellings. Whether a last consonant doubles depends on stress, so both are taken.
fn inflections(base: &str, irregular: Option<&[&str; 2]>) -> Vec<(String, u8)> {
    use form::{BASE, GERUND, PARTICIPLE, PAST, THIRD};
    let bare = base.strip_suffix('e').unwrap_or(base);
    let mut stems = vec![bare.to_owned()];
    if let [.., before, b'a' | b'e' | b'i' | b'o' | b'u', last] = base.as_bytes()
        && !b"aeiou".contains(before)
        && !b"aeiouwxy".contains(last)
    {
        // Unless the short one is another verb's: "hoped" is not of "hop", nor "planed" of "plan".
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
        // As a base form it is nearly always the past of "find".
        "found" => _ = all.remove(0),
        _ => {}
    }
    all
}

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
                    vec![(entry.into(), 0), (with_s(entry), 0)]
                }
                _ => vec![(entry.into(), 0)],
            };
            for (spelling, form) in spellings {
                let is_plural = spelling != entry;
                let word = words.entry(spelling).or_default();
                word.classes |= class.bit();
                if form != 0 {
                    (word.lemma, word.forms) = (entry, word.forms | form);
                }
                match class {
                    Class::Job if word.role.is_none() => {
                        word.role = Some(Role::trade(entry, is_plural))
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
        is_trade: false,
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
