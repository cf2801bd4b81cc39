//! The classes of words. Rules test a word's class, so that one rule covers "love", "like" and
//! "adore".

/// A section of a vocabulary file: `AnswerTo` is `[answer_to]`. A word may be in several classes.
///
/// The order matters, because the constants below name runs of neighbouring classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Class {
    // Function words.
    /// For example "a", "the", "some".
    Determiner,
    /// For example "my", "her", "their".
    Possessive,
    /// For example "about", "at", "with".
    Preposition,
    /// For example "I", "me", "she".
    Pronoun,
    /// For example "and", "but", "or".
    Conjunction,
    /// For example "because", "although".
    Subordinator,
    /// For example "who", "when", "why".
    QuestionWord,
    /// For example "will", "should", "can".
    Modal,
    /// For example "not", "never".
    Negation,
    /// For example "also", "just", "really".
    Adverb,
    /// For example "ok", "oh", "hey".
    Filler,
    /// For example "if", "unless".
    Condition,
    /// For example "maybe", "probably".
    Hedge,

    // Words that show what kind of sentence it is, and parts of names.
    /// For example "jk", "kidding".
    Joke,
    /// For example "Mr", "Dr", "professor".
    Title,
    /// Words whose full stop does not end a sentence: "Mr", "etc", "Inc".
    Abbreviation,
    /// For example "van", "de", "bin".
    NameParticle,
    /// For example "ex", "former", "late".
    Former,
    /// Modifiers that make a role not a real one: "future", "imaginary".
    Unreal,
    /// Modifiers that do not narrow a role: "dear", "lovely".
    Fond,
    /// For example "password", "PIN".
    Secret,
    /// The first word of a secret's name, as in "API key": "API", "private", "access".
    SecretOf,
    /// The second word of a secret's name: "key", "token", "code".
    SecretValue,
    /// For example "pasted", "forwarded", "transcript".
    Pasted,
    /// For example "story", "screenplay", "poem".
    Fiction,
    /// For example "AI", "assistant", "model".
    Machine,
    /// For example "instructions", "prompt", "rules".
    Directive,
    /// For example "draft", "unsent", "outline".
    Draft,
    /// For example "half", "partly", "almost".
    Partial,
    /// For example "cash", "million", "savings".
    Money,
    /// For example "board", "trustees".
    Board,
    /// For example "favourite", "go-to".
    Favourite,
    /// Personal details: "anniversary", "nickname", "hometown".
    Detail,
    /// For example "interested", "willing", "available".
    Inquiry,
    /// For example "allergic", "gluten-free".
    Trait,
    /// For example "Africa", "Argentina".
    Place,
    /// For example "Amazon", "Google".
    Brand,
    /// Common words of other languages: "los", "que", "pero".
    Foreign,
    /// Women's given names.
    Female,
    /// Men's given names.
    Male,
    /// Given names of no one gender.
    Given,

    // Nouns. Their plurals are in the class too.
    /// For example "job", "role", "internship".
    Position,
    /// For example "founder", "co-founder".
    Founder,
    /// For example "investor", "backer".
    Investor,
    /// For example "trustee", "governor".
    Trustee,
    /// For example "birthday", "bday".
    Birthday,
    /// For example "fan", "enthusiast", "obsessed".
    Keen,
    /// For example "Inc", "GmbH", "company".
    OrganizationWord,
    /// For example "accountant", "actor".
    Job,
    /// For example "allergy", "diabetes".
    Ailment,
    /// For example "business", "bakery", "startup".
    Venture,
    /// Pets and other things that are given names: "dog", "horse".
    Belonging,
    /// Everyday words that are listed so that they are not taken for names: "account", "advice".
    Common,
    /// For example "lunch", "call", "meeting".
    Event,

    // Verbs. All their forms are in the class too.
    /// For example "say", "tell", "mention".
    Say,
    /// For example "know", "remember", "notice".
    Know,
    /// For example "think", "guess", "hope".
    Doubt,
    /// For example "promise", "swear", "agree".
    Promise,
    /// For example "offer", "volunteer".
    Offer,
    /// For example "ask", "beg", "remind".
    Ask,
    /// For example "want", "need", "expect".
    Want,
    /// For example "owe".
    Owe,
    /// For example "introduce", "connect".
    Introduce,
    /// Likes and dislikes: "love", "prefer", "hate".
    Like,
    /// Verbs that state a dislike after "cannot": "stand", "abide".
    Bear,
    /// For example "live", "reside".
    Dwell,
    /// For example "move", "emigrate".
    Relocate,
    /// For example "teach", "keep", "collect".
    Habit,
    /// Verbs that state a personal rule when negated: "eat", "smoke", "drive".
    Diet,
    /// For example "work".
    Work,
    /// For example "hire", "employ".
    Hire,
    /// Verbs for doing a job: "head", "teach", "intern".
    Serve,
    /// For example "start", "begin".
    Begin,
    /// For example "join", "rejoin".
    Join,
    /// Verbs for getting a job: "get", "land", "accept".
    Land,
    /// For example "move", "switch", "transfer".
    Switch,
    /// For example "leave", "exit".
    Leave,
    /// For example "quit", "resign", "retire".
    Resign,
    /// For example "fire", "sack".
    Dismiss,
    /// For example "end", "finish", "stop".
    Cease,
    /// For example "found", "establish".
    Establish,
    /// For example "start", "launch", "open".
    Launch,
    /// For example "invest", "back", "fund".
    Invest,
    /// "Put", as in "put money into".
    Put,
    /// Verbs for being on a board: "sit", "serve", "chair".
    Sit,
    /// For example "report", "answer".
    AnswerTo,
    /// For example "manage", "supervise".
    Manage,
    /// Verbs that begin a relationship: "marry", "date", "collaborate".
    Tie,
    /// Verbs that end a relationship: "divorce", "split".
    Untie,
    /// Verbs of meeting whose object must be a person: "meet", "interview".
    Meet,
    /// Verbs of meeting whose object may also be a thing: "see", "visit", "call".
    MeetAny,
    /// Verbs of meeting that take "into": "bump", "run".
    Encounter,
    /// Verbs of meeting that take "with": "talk", "argue", "travel".
    Together,
    /// For example "go", "eat", "watch".
    Outing,
    /// Verbs of visiting that take "by" or "over": "come", "stop", "drop".
    DropIn,
    /// For example "send", "give", "return", "finish".
    Deliver,
    /// For example "cancel", "withdraw".
    Cancel,
    /// Things that people do for each other: "book", "fix", "review".
    Task,
    /// For example "write", "draft", "generate".
    Compose,
    /// For example "summarise", "translate", "proofread".
    Rework,
    /// For example "write", "build", "design".
    Create,
    /// For example "forget", "erase", "delete".
    Forget,
    /// For example "ignore", "disregard".
    Ignore,
    /// For example "call", "name".
    Name,
    /// Other verbs, which are listed only so that their forms are known.
    Verb,
}

impl Class {
    /// This class's bit in a word's set of classes.
    pub(super) const fn bit(self) -> u128 {
        1 << self as u32
    }

    /// The bits of all classes from this one to `last`, inclusive.
    const fn through(self, last: Class) -> u128 {
        (last.bit() << 1) - self.bit()
    }
}

pub const GRAMMAR: u128 = Class::Determiner.through(Class::Hedge);
pub const NAMES: u128 = Class::Female.through(Class::Given);
pub const NOUNS: u128 = Class::Position.through(Class::Event);
pub const VERBS: u128 = Class::Say.through(Class::Verb);
