//! The English words that are dropped or replaced before a word is stemmed. A change to either list
//! changes the stored terms.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

/// Words of grammar, without their apostrophes. They say nothing about a topic, and are not
/// indexed.
const STOP_WORDS: &str = "a about after again all also am an and any are arent as at be because \
    been before being both but by can cant could couldnt did didnt do does doesnt doing dont down \
    during each for from had hadnt has hasnt have havent having he her here hers herself hes him \
    himself his how i if im in into is isnt it its itself ive just me mine more most my myself no \
    nor not of off on once only or other our ours out over own s same shall she shes should so some \
    such than that thats the their theirs them then there theres these they theyre theyve this \
    those through to too under until up us very was wasnt we were werent weve what whats when where \
    which while who whom whose why will with wont would wouldnt you youd youll your youre yours \
    yourself youve";

/// Each entry is the plain form of a word, followed by forms that no stemmer would lead back to it.
const IRREGULAR_FORMS: &str = "become became, begin began begun, break broke broken, bring brought, \
    build built, buy bought, catch caught, child children, choose chose chosen, come came, \
    draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, \
    feed fed, feel felt, fight fought, find found, fly flew flown, foot feet, forget forgot forgotten, \
    get got gotten, give gave given, go goes went gone, grow grew grown, hear heard, hide hid hidden, \
    hold held, keep kept, know knew known, lead led, learn learnt, leave left, lend lent, lose lost, \
    make made, man men, mean meant, meet met, pay paid, ride rode ridden, run ran, say said, \
    see saw seen, sell sold, send sent, sing sang sung, sit sat, sleep slept, speak spoke spoken, \
    spend spent, stand stood, steal stole stolen, swim swam swum, take took taken, teach taught, \
    tell told, think thought, throw threw thrown, tooth teeth, understand understood, wake woke, \
    wear wore worn, wife wives, win won, woman women, write wrote written";

static STOP_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());

static PLAIN_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let entries = IRREGULAR_FORMS.split(", ").filter_map(|entry| entry.split_once(' '));
    entries.flat_map(|(plain, forms)| forms.split(' ').map(move |form| (form, plain))).collect()
});

/// Whether a word, in lower case and without apostrophes, is left out of the index.
pub fn is_stop_word(folded: &str) -> bool {
    STOP_SET.contains(folded)
}

/// The plain form of an irregular word, such as "buy" for "bought". Any other word is returned as
/// it is.
pub fn plain_form(folded: &str) -> &str {
    PLAIN_FORMS.get(folded).copied().unwrap_or(folded)
}
