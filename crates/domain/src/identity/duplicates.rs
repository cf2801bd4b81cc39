//! The duplicate pass. People are compared only within small blocks that share an address or a
//! name, so its cost grows with their number and not with its square.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use itertools::Itertools;

use super::{Likeness, Name};
use crate::{
    Entry, Id, Key, Kind, Sensitivity, View,
    record::{
        Admission, Identifier, IdentifierKind, Person, Standing, Status, SuggestionReason,
        Verification,
    },
};

/// Within a block, each person is compared with at most this many stronger ones.
const BLOCK_COMPARISONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proposal {
    pub source: Id,
    pub target: Id,
    /// `None` where the evidence is decisive, and the merge needs no asking.
    pub reason: Option<SuggestionReason>,
    /// The most sensitive identifier behind it.
    pub sensitivity: Sensitivity,
}

impl<'a> View<'a> {
    /// The identifiers in force of a person and of those merged with them.
    pub fn identifiers_of(&self, person: Id) -> Vec<Entry<'a, Identifier>> {
        let held =
            self.cluster(person).into_iter().flat_map(|id| self.state.referrers::<Identifier>(id));
        self.only(held.filter(|held| held.status == Status::Active).collect())
    }

    fn names_conflict(&self, one: Id, other: Id) -> bool {
        let names = self.names_of(other);
        let policy = self.state.policy();
        self.names_of(one)
            .iter()
            .any(|name| name.likeness_to_any(&names, policy) == Likeness::Conflicting)
    }

    /// The one person into whom a correspondent merges unasked: the owner gave them, and nobody
    /// else, the address at which the correspondent was seen, and no name says otherwise.
    pub fn decisive_target(&self, correspondent: Id) -> Option<Id> {
        let person = self.get::<Person>(correspondent)?;
        let is_untouched = person.standing == Standing::Provisional && !person.pinned;
        if !is_untouched
            || person.admission != Admission::Correspondence
            || self.survivor(correspondent) != correspondent
        {
            return None;
        }
        let held = self.identifiers_of(correspondent);
        // Whatever was not seen in a message would reach the target on someone's mere word.
        if held.iter().any(|held| held.seen_in.is_none()) {
            return None;
        }
        let observed = held.into_iter().filter(|held| held.label.kind.is_contact());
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
        let apart = self.separations(correspondent, target);
        let conflict = self.names_conflict(correspondent, target);
        (apart.is_empty() && !conflict).then_some(target)
    }
}

/// A person in a block, with the identifier that put them there.
struct Member<'a> {
    person: Id,
    identifier: Entry<'a, Identifier>,
    name: Name,
}

#[derive(Default)]
struct Blocks<'a> {
    addresses: BTreeMap<Key, Vec<Member<'a>>>,
    /// By given and family name, in either order.
    full_names: BTreeMap<[String; 2], Vec<Member<'a>>>,
    given_names: BTreeMap<String, Vec<Member<'a>>>,
    /// Those who are known by a given name alone.
    lone: Vec<Member<'a>>,
}

/// What to merge and what to suggest. `history` counts each person's interactions.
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
    let suggested = blocks.pairs(view).into_iter().map(|(one, other, reason)| {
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
    /// `people` run from the strongest down, and so does each block.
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
                let (IdentifierKind::Name, [given, ..]) = (identifier.label.kind, &name.words[..])
                else {
                    continue;
                };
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

    fn pairs(&self, view: View) -> Vec<(&Member<'a>, &Member<'a>, SuggestionReason)> {
        let policy = view.state.policy();
        let mut pairs = Vec::new();
        for block in self.addresses.values() {
            let shared = within(view, block, |one, other| {
                let (a, b) = one.identifier.period.outer();
                let (c, d) = other.identifier.period.outer();
                let seen = |member: &Member| {
                    member.identifier.verification != Verification::OwnerConfirmed
                };
                a < d
                    && c < b
                    && ((seen(one) && seen(other))
                        || !view.names_conflict(one.person, other.person))
            });
            pairs.extend(shared.map(|(one, other)| (one, other, SuggestionReason::SharedAddress)));
        }
        for block in self.full_names.values() {
            let agreeing = within(view, block, |one, other| {
                one.name.likeness(&other.name, policy) >= Likeness::Compatible
            });
            pairs.extend(agreeing.map(|(one, other)| (one, other, SuggestionReason::SameName)));
        }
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
                pairs
                    .extend(lone.into_iter().map(|lone| (lone, full, SuggestionReason::FirstName)));
            }
        }
        pairs
    }
}

/// Pairs each member of a block with the strongest one that it agrees with.
fn within<'m, 'a>(
    view: View,
    block: &'m [Member<'a>],
    agree: impl Fn(&Member, &Member) -> bool,
) -> impl Iterator<Item = (&'m Member<'a>, &'m Member<'a>)> {
    block.iter().enumerate().filter_map(move |(place, member)| {
        let stronger = block[..place].iter().take(BLOCK_COMPARISONS).find(|other| {
            other.person != member.person
                && agree(member, other)
                && view.separations(member.person, other.person).is_empty()
        });
        Some((member, stronger?))
    })
}
