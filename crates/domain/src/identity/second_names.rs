//! Second names, which people use for someone in place of their real name: "Mum", "Aunt Sue",
//! "Landlord", "Joanie" or "JQ". On one person's address, such a name does not mean another person.

use super::{
    given_names::{Sex, is_given_name, usual_sex},
    mailbox::Mailbox,
    names::{Likeness, Name, stands_for},
    word_list::WordList,
};
use crate::record::{Label, Policy};

/// The words for what someone is to the owner. The words of one entry can mean the same person.
static RELATIONS: [(WordList, Option<Sex>); 14] = [
    (
        WordList::new(
            "mum mummy mom mommy momma mam mammy ma mother mama mamma maman mami mutti mutter \
            madre mãe mamãe moeder mor mamusia máma maminka äiti мама μαμά אמא أمي ماما 妈妈 \
            媽媽 母 お母さん ママ 엄마 어머니 amma ammi",
        ),
        Some(Sex::Female),
    ),
    (
        WordList::new(
            "dad daddy pa pop pops father papa pappa papi vati vater padre pai papai vader far \
            tata táta babbo папа μπαμπάς אבא أبي بابا 爸爸 父 お父さん パパ 아빠 아버지 appa abbu",
        ),
        Some(Sex::Male),
    ),
    (
        WordList::new(
            "grandma granny gran nan nana grandmother oma omi mamie abuela nonna vovó mormor \
            farmor bestemor babcia babička mummo бабушка 奶奶 外婆 おばあちゃん 할머니",
        ),
        Some(Sex::Female),
    ),
    (
        WordList::new(
            "grandpa grandad granddad gramps grandfather opa papy abuelo nonno morfar farfar \
            bestefar dziadek děda дедушка 爷爷 外公 おじいちゃん 할아버지",
        ),
        Some(Sex::Male),
    ),
    (WordList::new("aunt auntie aunty tante tía zia ciocia moster тётя"), Some(Sex::Female)),
    (WordList::new("uncle onkel oncle tonton tío zio oom wujek дядя"), Some(Sex::Male)),
    (WordList::new("sister sis schwester sœur hermana sorella irmã zus сестра"), Some(Sex::Female)),
    (WordList::new("brother bro bruder frère hermano fratello irmão broer брат"), Some(Sex::Male)),
    (WordList::new("daughter tochter hija figlia filha dochter"), Some(Sex::Female)),
    (WordList::new("wife wifey ehefrau esposa moglie жена 老婆"), Some(Sex::Female)),
    (WordList::new("husband hubby ehemann esposo marido marito муж 老公"), Some(Sex::Male)),
    (
        WordList::new(
            "darling honey sweetheart sweetie babe schatz chéri chérie amor amore älskling",
        ),
        None,
    ),
    (WordList::new("boss chef chefin jefe jefa coach"), None),
    (WordList::new("landlord landlady vermieter vermieterin neighbour neighbor cousin"), None),
];

/// Words that may stand beside one of those, as in "My Mum" and "Dad Work".
static FILLERS: WordList =
    WordList::new("my our the mein meine mon mi big little work home mobile private new old");

/// The endings that make a pet form of a given name, as in "Joanie".
const PET_ENDINGS: [&str; 6] = ["ie", "y", "ey", "chen", "ito", "cito"];

/// A name that says what someone is to the owner.
struct Relation<'a> {
    /// Its index in [`RELATIONS`].
    kind: usize,
    /// The name that follows, as "Sue" does in "Aunt Sue".
    called: Option<&'a str>,
}

impl<'a> Relation<'a> {
    fn of(name: &'a Name) -> Option<Relation<'a>> {
        let is_telling = |word: &&String| word.contains(char::is_alphabetic) && !FILLERS.has(word);
        let mut words = name.words.iter().filter(is_telling);
        let first = words.next()?;
        let kind = RELATIONS.iter().position(|(list, _)| list.has(first))?;
        let called = words.next().map(String::as_str);
        words.next().is_none().then_some(Relation { kind, called })
    }

    /// Whether someone with a real name can be meant. "Mum" cannot be Peter or Mr Lund.
    fn can_mean(&self, real: &Name, policy: &Policy) -> bool {
        let Some(given) = real.words.first() else { return false };
        let real_sex = real.sex_by_title().or(usual_sex(given));
        let sexes = RELATIONS[self.kind].1.zip(real_sex);
        sexes.is_none_or(|(one, other)| one == other)
            && self.called.is_none_or(|called| stands_for(called, given, policy))
    }
}

/// Whether `second` can be what the person with the name `real` is called.
fn is_second_name(second: &Name, real: &Name, policy: &Policy) -> bool {
    match (Relation::of(second), Relation::of(real)) {
        (Some(one), Some(other)) if one.called.is_none() && one.kind == other.kind => true,
        (_, Some(Relation { called: None, .. })) => false,
        (Some(relation), _) => relation.can_mean(real, policy),
        (None, _) => real.is_full() && is_pet_form(second, real, policy),
    }
}

/// Whether a name of one word is the initials of a full name, or a pet form of its given name. A
/// name in its own right is neither: Stephanie is not Stephan.
fn is_pet_form(second: &Name, real: &Name, policy: &Policy) -> bool {
    let [word] = &second.words[..] else { return false };
    let Some(given) = real.words.first() else { return false };
    let initials: String = real.words.iter().filter_map(|word| word.chars().next()).collect();
    let ending = word.strip_prefix(given.as_str());
    !is_given_name(word, policy)
        && (*word == initials || ending.is_some_and(|ending| PET_ENDINGS.contains(&ending)))
}

/// Returns the names of one person without those that are second names for another of them.
pub fn real_names(names: &[Name], policy: &Policy) -> Vec<Name> {
    let is_second = |name: &Name| {
        let mut others = names.iter().filter(|other| !is_second_name(other, name, policy));
        others.any(|other| is_second_name(name, other, policy))
    };
    names.iter().filter(|name| !is_second(name)).cloned().collect()
}

/// The only holder of an address or a number.
pub struct Holder<'a> {
    pub address: &'a Label,
    /// The names that they are known by.
    pub names: Vec<Name>,
    /// Whether each new name under which they are seen is added to those.
    pub learns_names: bool,
}

impl Holder<'_> {
    /// Compares a name that was seen on the address with the holder's, and allows for second names.
    ///
    /// No allowance is made on the address of a household. Nor is any made for a holder who does
    /// not learn names, unless the address spells the real name: otherwise both of two people who
    /// share the address could be taken for "Mum".
    pub fn likeness(&self, seen: &Name, policy: &Policy) -> Likeness {
        let mailbox = Mailbox::of(self.address);
        let is_allowed = |second: &Name, real: &Name| {
            is_second_name(second, real, policy)
                && !mailbox.as_ref().is_some_and(|mailbox| mailbox.is_of_household(real))
                && (self.learns_names || mailbox.as_ref().is_some_and(|one| one.spells(real)))
        };
        let plain = seen.likeness_to_any(&self.names, policy);
        if plain != Likeness::Conflicting {
            return plain;
        }
        let mut telling = self.names.clone();
        telling.retain(|known| !is_allowed(seen, known) && !is_allowed(known, seen));
        seen.likeness_to_any(&telling, policy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::normalise;

    fn conflicts(seen: &str, known: &[&str], local_part: &str, learns_names: bool) -> bool {
        let address = normalise::contact(&format!("{local_part}@example.org"), None).unwrap();
        let names = known.iter().map(|name| Name::parse(name)).collect();
        let holder = Holder { address: &address, names, learns_names };
        holder.likeness(&Name::parse(seen), Policy::standard()) == Likeness::Conflicting
    }

    #[test]
    fn a_second_name_fits_a_real_name_in_either_order() {
        for (second, real) in [
            ("Mutti", "Helga Lund"),
            ("My Dad", "Tjark Lund"),
            ("Mamá ❤", "Oriel Ruiz"),
            ("Aunt Sue", "Susan Lund"),
            ("Landlord", "Hugo Lund"),
            ("Ruthie", "Ruth Lund"),
            ("RL", "Ruth Lund"),
            ("Mom", "Mum"),
        ] {
            assert!(!conflicts(second, &[real], "heron", true), "{second}");
            assert!(!conflicts(real, &[second], "heron", true), "{real}");
        }
    }

    #[test]
    fn a_second_name_does_not_join_two_people() {
        for (seen, known, local_part) in [
            ("Dad", &["Mum"][..], "heron"),
            ("Dad", &["Mum", "Oriel Lund"], "heron"),
            ("Tjark Lund", &["Mum", "Oriel Lund"], "heron"),
            ("Peter Lund", &["Mum"], "heron"),
            ("Mr Lund", &["Mum"], "heron"),
            ("Aunt Sue", &["Ruth Lund"], "heron"),
            ("Nana Mensah", &["Oriel Mensah"], "heron"),
            ("Mum and Dad", &["Ruth Lund"], "heron"),
            ("Tjark", &["Ruth Lund"], "rlund"),
            ("Stephanie", &["Stephan Lund"], "heron"),
            ("Tjark Lund", &["Mum"], "thelunds"),
            ("Tjark Lund", &["Mum"], "familie.lund"),
            ("Mum", &["Tjark Lund"], "orielandtjark"),
        ] {
            assert!(conflicts(seen, known, local_part, true), "{seen} {known:?} {local_part}");
        }
    }

    #[test]
    fn a_holder_who_learns_no_names_takes_only_the_name_that_the_address_spells() {
        assert!(!conflicts("Oriel Lund", &["Mum"], "olund", false));
        assert!(conflicts("Tjark Lund", &["Mum"], "olund", false));
    }
}
