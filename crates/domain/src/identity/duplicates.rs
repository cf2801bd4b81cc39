//! The pass that finds people who may be the same.
//!
//! People are put in blocks, each of which shares an address or a name, and are compared only
//! within a block. The cost therefore grows with the number of people, and not with its square.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use itertools::Itertools;

use super::{
    names::{Likeness, Name},
    second_names::real_names,
};
use crate::{
    Entry, Id, Key, Kind, Sensitivity, View,
    record::{
        Admission, Identifier, IdentifierKind, Person, Standing, Status, SuggestionReason,
        Verification,
    },
};

/// Within a block, each person is compared with at most this many of those who rank above them.
const BLOCK_COMPARISONS: usize = 8;

/// A proposal to merge the person `source` into the person `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proposal {
    pub source: Id,
    pub target: Id,
    /// Why the merge is suggested. It is `None` if the evidence is decisive, and the owner need not
    /// be asked.
    pub reason: Option<SuggestionReason>,
    /// The sensitivity of the more sensitive of the two identifiers that led to the proposal.
    pub sensitivity: Sensitivity,
}

impl<'a> View<'a> {
    /// Returns the visible, unretracted identifiers of a person and of those who are merged with
    /// them.
    pub fn identifiers_of(&self, person: Id) -> Vec<Entry<'a, Identifier>> {
        let identifiers =
            self.cluster(person).into_iter().flat_map(|id| self.state.referrers::<Identifier>(id));
        self.only(identifiers.filter(|identifier| identifier.status == Status::Active).collect())
    }

    /// Whether any name of one person conflicts with the names of the other. A second name such as
    /// "Mum" is passed over if that person's real name is known.
    fn names_conflict(&self, one: Id, other: Id) -> bool {
        let policy = self.state.policy();
        let names = self.names_of(other);
        real_names(&self.names_of(one), policy)
            .iter()
            .any(|name| name.likeness_to_any(&names, policy) == Likeness::Conflicting)
    }

    /// Returns the person into whom someone known only from mail is merged without asking. The
    /// owner must have given that person, and nobody else, the address at which the correspondent
    /// was seen. Their names must not conflict, and they must not have been kept apart.
    pub fn decisive_target(&self, correspondent: Id) -> Option<Id> {
        let person = self.get::<Person>(correspondent)?;
        let is_untouched = person.standing == Standing::Provisional && !person.pinned;
        if !is_untouched
            || person.admission != Admission::Correspondence
            || self.survivor(correspondent) != correspondent
        {
            return None;
        }
        let identifiers = self.identifiers_of(correspondent);
        // An identifier that was not seen in a message rests only on someone's word, and the merge
        // would pass it on to the target.
        if identifiers.iter().any(|identifier| identifier.seen_in.is_none()) {
            return None;
        }
        let observed =
            identifiers.into_iter().filter(|identifier| identifier.label.kind.is_contact());
        let givers = observed.flat_map(|seen| {
            let seen_at = seen.evidence_at;
            let all = self.only(self.state.keyed::<Identifier>(seen.label.key(Kind::Identifier)));
            all.into_iter().filter(move |given| {
                let (start, end) = given.period.outer();
                given.verification == Verification::OwnerConfirmed
                    && (start..end).contains(&seen_at)
            })
        });
        let targets = givers.map(|given| self.survivor(given.person)).unique().collect_vec();
        let target =
            targets.into_iter().exactly_one().ok().filter(|target| *target != correspondent)?;
        let separations = self.separations(correspondent, target);
        let conflict = self.names_conflict(correspondent, target);
        (separations.is_empty() && !conflict).then_some(target)
    }
}

/// A person in a block, with the identifier that put them there.
struct Member<'a> {
    person: Id,
    identifier: Entry<'a, Identifier>,
    name: Name,
}

/// Two members of blocks who may be the same person.
struct Pair<'m, 'a> {
    one: &'m Member<'a>,
    other: &'m Member<'a>,
    reason: SuggestionReason,
}

/// The people who share each address, full name and given name.
#[derive(Default)]
struct Blocks<'a> {
    addresses: BTreeMap<Key, Vec<Member<'a>>>,
    /// The key is the given name and the family name, sorted so that either order gives the same
    /// block.
    full_names: BTreeMap<[String; 2], Vec<Member<'a>>>,
    /// The people with a full name, by each form of their given name.
    given_names: BTreeMap<String, Vec<Member<'a>>>,
    /// The people who are known by a given name alone.
    lone: Vec<Member<'a>>,
}

/// Returns the merges to make and to suggest. `history` counts each person's interactions.
///
/// People are ranked by their standing, pin, admission and history. A suggestion merges the person
/// of lower rank into the one of higher rank.
pub fn find(view: View, history: &HashMap<Id, i64>) -> Vec<Proposal> {
    let mut people = view.only(view.state.all::<Person>());
    people.retain(|person| view.survivor(person.id()) == person.id());
    people.sort_by_cached_key(|person| {
        let history: i64 = view.cluster(person.id()).iter().filter_map(|id| history.get(id)).sum();
        (Reverse((person.standing, person.pinned, person.admission, history)), person.id())
    });
    let rank: HashMap<Id, usize> = people.iter().map(Entry::id).zip(0..).collect();
    let decisive = people.iter().filter_map(|person| {
        let source = person.id();
        let target = view.decisive_target(person.id())?;
        Some(Proposal { source, target, reason: None, sensitivity: Sensitivity::Public })
    });
    let blocks = Blocks::of(view, &people);
    let suggested = blocks.pairs(view).into_iter().map(|Pair { one, other, reason }| {
        let mut pair = [one.person, other.person];
        pair.sort_by_key(|person| rank[person]);
        let sensitivity = one.identifier.revision.level.max(other.identifier.revision.level);
        Proposal { source: pair[1], target: pair[0], reason: Some(reason), sensitivity }
    });
    let pair = |proposal: &Proposal| {
        (proposal.source.min(proposal.target), proposal.source.max(proposal.target))
    };
    // Merges come first, so that no suggestion is made about a pair that they have joined.
    decisive.chain(suggested).unique_by(pair).collect()
}

impl<'a> Blocks<'a> {
    /// Sorts people into blocks. `people` must be in order of rank, highest first, and so is each
    /// block.
    fn of(view: View<'a>, people: &[Entry<'a, Person>]) -> Blocks<'a> {
        let mut formal: HashMap<&str, Vec<&String>> = HashMap::new();
        for (name, nicknames) in &view.state.policy().nicknames {
            nicknames.iter().for_each(|nickname| formal.entry(nickname).or_default().push(name));
        }
        let mut blocks = Blocks::default();
        for person in people.iter().map(Entry::id) {
            let identifiers = view.identifiers_of(person);
            let names = view.names_of(person);
            for identifier in identifiers {
                let name = Name::parse(&identifier.label.value);
                let member = || Member { person, identifier, name: name.clone() };
                if identifier.label.kind.is_contact() {
                    blocks
                        .addresses
                        .entry(identifier.label.key(Kind::Identifier))
                        .or_default()
                        .push(member());
                }
                if identifier.label.kind != IdentifierKind::Name {
                    continue;
                }
                let Some(given) = name.words.first() else { continue };
                let forms =
                    formal.get(given.as_str()).into_iter().flatten().copied().chain([given]);
                if let Some(family) = name.words.last().filter(|_| name.is_full()) {
                    for form in forms {
                        let mut key = [form.clone(), family.clone()];
                        key.sort();
                        blocks.full_names.entry(key).or_default().push(member());
                        blocks.given_names.entry(form.clone()).or_default().push(member());
                    }
                } else if !names.iter().any(Name::is_full) {
                    blocks.lone.push(member());
                }
            }
        }
        blocks
    }

    /// Returns the people who may be the same, by address, by full name and then by given name.
    fn pairs(&self, view: View) -> Vec<Pair<'_, 'a>> {
        let policy = view.state.policy();
        let mut pairs = Vec::new();
        let agree = |one: &Member, other: &Member| may_share_address(view, one, other);
        for block in self.addresses.values() {
            pairs.extend(pair_within(view, block, SuggestionReason::SharedAddress, agree));
        }
        for block in self.full_names.values() {
            pairs.extend(pair_within(view, block, SuggestionReason::SameName, |one, other| {
                one.name.likeness(&other.name, policy) >= Likeness::Compatible
            }));
        }
        pairs.extend(self.given_name_pairs(view));
        pairs
    }

    /// Pairs those who are known by a given name alone with the one person whose full name starts
    /// with it. If there are several such people, the only one who shares the owner's family name
    /// is taken.
    fn given_name_pairs(&self, view: View) -> Vec<Pair<'_, 'a>> {
        let policy = view.state.policy();
        let mut pairs = Vec::new();
        let owner = view.state.owner();
        let own =
            owner.iter().flat_map(|owner| &owner.body.names).map(|name| Name::parse(&name.value));
        let families =
            own.filter(Name::is_full).filter_map(|mut name| name.words.pop()).collect_vec();
        for (given, lone) in self
            .lone
            .iter()
            .into_group_map_by(|lone| lone.name.words.concat())
            .into_iter()
            .sorted_by(|a, b| a.0.cmp(&b.0))
        {
            let forms = policy.nicknames.iter().filter(|(_, nicknames)| nicknames.contains(&given));
            let forms = forms
                .map(|(name, _)| name)
                .chain([&given])
                .filter_map(|form| self.given_names.get(form));
            let matching = forms
                .flatten()
                .filter(|full| lone[0].name.likeness(&full.name, policy) >= Likeness::Compatible);
            let mut matching = matching.unique_by(|full| full.person).collect_vec();
            if matching.len() > 1 {
                matching.retain(|full| {
                    full.name.words.last().is_some_and(|family| families.contains(family))
                });
            }
            if let [full] = matching[..] {
                let reason = SuggestionReason::FirstName;
                pairs.extend(lone.into_iter().map(|one| Pair { one, other: full, reason }));
            }
        }
        pairs
    }
}

/// Whether two holders of one address may be the same person. They must have held it at the same
/// time. If the owner gave it to either of them, their names must not conflict, unless they
/// have one mailbox and one given name, as they do after a change of surname.
fn may_share_address(view: View, one: &Member, other: &Member) -> bool {
    let (one_start, one_end) = one.identifier.period.outer();
    let (other_start, other_end) = other.identifier.period.outer();
    let is_unconfirmed =
        |member: &Member| member.identifier.verification != Verification::OwnerConfirmed;
    one_start < other_end
        && other_start < one_end
        && ((is_unconfirmed(one) && is_unconfirmed(other))
            || !view.names_conflict(one.person, other.person)
            || (one.identifier.label.kind == IdentifierKind::Email
                && share_a_given_name(view, one.person, other.person)))
}

fn share_a_given_name(view: View, one: Id, other: Id) -> bool {
    let given_names =
        |person| view.names_of(person).into_iter().filter_map(|name| name.words.into_iter().next());
    given_names(one).any(|given| given_names(other).contains(&given))
}

/// Pairs each member of a block with the highest-ranked member above them with whom they `agree`,
/// and from whom they were not kept apart.
fn pair_within<'m, 'a>(
    view: View,
    block: &'m [Member<'a>],
    reason: SuggestionReason,
    agree: impl Fn(&Member, &Member) -> bool,
) -> impl Iterator<Item = Pair<'m, 'a>> {
    block.iter().enumerate().filter_map(move |(place, member)| {
        let stronger = block[..place].iter().take(BLOCK_COMPARISONS).find(|other| {
            other.person != member.person
                && agree(member, other)
                && view.separations(member.person, other.person).is_empty()
        });
        Some(Pair { one: member, other: stronger?, reason })
    })
}
