//! Working out who takes part in a chat. An export does not say which speaker is the owner, or
//! whether the chat is a group.

use itertools::Itertools;
use kith_domain::{command::ChatTurn, identity::Name, limits, normalise};

use super::content::Content;
use crate::{error::Damage, options::ReadOptions};

const NEEDS_NAME: &str = "Kith cannot tell which speaker of the WhatsApp chat is you. Give your \
    name as the chat writes it, with `--me NAME` (`me` over HTTP)";
/// What comes before the other person's name in the name that WhatsApp gives an export.
const TITLE_STARTS: [&str; 11] = [
    " - ", " with ", " mit ", " con ", " com ", " avec ", " met ", " med ", " dengan ", " с ",
    " z ",
];
/// A program's log can have the very layout of a chat, with these in place of the speakers.
const LOG_LEVELS: [&str; 5] = ["DEBUG", "INFO", "WARN", "WARNING", "ERROR"];

/// What the entries of a whole export show about who takes part.
#[derive(Default)]
pub struct SpeakerEvidence {
    /// The speakers, in the order of their first turns.
    speakers: Vec<String>,
    /// The name under which the first entry is written, if that is a notice. On iOS it is the chat's.
    heading: Option<String>,
    /// Whether a notice quotes something, as those that create or rename a group do.
    has_group_notice: bool,
    has_entries: bool,
}

/// Who takes part in a chat.
pub struct Members {
    /// The owner's name in the chat, unless they never wrote in it.
    pub owner: Option<String>,
    /// The first other speaker or, if there is none, the person whom the chat is named after.
    pub first_other: Option<String>,
    pub is_group: bool,
    may_join: bool,
}

impl SpeakerEvidence {
    pub fn add(&mut self, content: &Content) {
        match content {
            Content::Notice { under, has_quotation } => {
                self.has_group_notice |= has_quotation;
                if !self.has_entries {
                    self.heading.clone_from(under);
                }
            }
            Content::Turn(turn) => {
                let has_room = self.speakers.len() <= limits::CHAT_SPEAKERS;
                if has_room && !self.speakers.contains(&turn.speaker) {
                    self.speakers.push(turn.speaker.clone());
                }
            }
        }
        self.has_entries = true;
    }

    /// Settles who takes part. `path` is the name of the file, with the archive that holds it.
    pub fn members(&self, path: &str, options: &ReadOptions) -> Result<Members, Damage> {
        if self.speakers.len() > limits::CHAT_SPEAKERS {
            return Err(Damage::OverLimit("the speakers of a chat"));
        } else if self.speakers.is_empty() {
            return Err(Damage::Empty);
        } else if self.speakers.iter().any(|speaker| LOG_LEVELS.contains(&speaker.as_str())) {
            return Err(Damage::UnknownFormat);
        }
        let title = title_in(path);
        let has_own_heading = self.speakers.len() > 1
            && self.heading.as_ref().is_some_and(|heading| !self.speakers.contains(heading));
        let is_group = self.has_group_notice || has_own_heading || self.speakers.len() > 2;
        let owner = match self.named_owner(title, options) {
            Some(owner) => Some(owner),
            None => self.inferred_owner(title, is_group, options)?,
        };
        let named_after = self.heading.as_deref().into_iter().chain(title);
        let mut names = self.speakers.iter().map(String::as_str).chain(named_after);
        let first_other = names.find(|name| Some(*name) != owner);
        let others = self.speakers.iter().filter(|speaker| Some(speaker.as_str()) != owner).count();
        let is_group = is_group || others > 1;
        Ok(Members {
            owner: owner.map(str::to_owned),
            first_other: first_other.map(str::to_owned),
            is_group,
            may_join: !is_group || (owner.is_some() && others <= limits::CHAT_JOINERS),
        })
    }

    /// The speaker who has one of the owner's names or numbers. If several do, the one whom the chat
    /// is named after comes last, and otherwise the order of the owner's names decides.
    fn named_owner(&self, title: Option<&str>, options: &ReadOptions) -> Option<&str> {
        let own = options.own_names.iter().chain(&options.own_addresses);
        let fitting = own.flat_map(|own| {
            self.speakers.iter().filter(move |speaker| key_of(speaker) == key_of(own))
        });
        fitting.map(String::as_str).min_by_key(|speaker| Some(*speaker) == title)
    }

    /// The owner of a chat in which nobody has their exact name, or `None` if they did not write.
    fn inferred_owner(
        &self,
        title: Option<&str>,
        is_group: bool,
        options: &ReadOptions,
    ) -> Result<Option<&str>, Damage> {
        let speakers = self.speakers.iter().map(String::as_str).collect_vec();
        let alike = speakers.iter().copied().filter(|speaker| resembles_owner(speaker, options));
        let alike = alike.collect_vec();
        match (&speakers[..], &alike[..]) {
            ([only], _) if Some(*only) == title => Ok(None),
            ([other, owner] | [owner, other], _) if !is_group && Some(*other) == title => {
                Ok(Some(owner))
            }
            // One of the two is the owner, so a likeness is enough.
            ([_, _], [owner]) if !is_group => Ok(Some(owner)),
            (_, []) if !options.own_names.is_empty() && (is_group || speakers.len() == 1) => {
                Ok(None)
            }
            _ => Err(Damage::NeedsOption(NEEDS_NAME)),
        }
    }
}

impl Members {
    /// Whom a turn is from or, for the owner's turn in a chat with one person, whom it is to.
    pub fn turn_of(&self, speaker: &str) -> ChatTurn {
        let name = match self.owner.as_deref() == Some(speaker) {
            true => self.first_other.as_deref().filter(|_| !self.is_group),
            false => Some(speaker),
        };
        let correspondent = name.map(shown_name);
        ChatTurn {
            may_join: self.may_join && correspondent.is_some_and(|name| !name.starts_with('~')),
            correspondent: correspondent.map(str::to_owned),
            is_group: self.is_group,
        }
    }
}

/// WhatsApp puts `~` before a name that a stranger chose for themselves. A first name keeps that
/// sign, so that "~ Tom" is never taken for the owner's friend Tom.
pub fn shown_name(speaker: &str) -> &str {
    let name = speaker.trim_start_matches(['~', ' ']);
    if Name::parse(name).is_full() { name } else { speaker }
}

/// What two spellings of one name or one number share.
fn key_of(name: &str) -> String {
    let digits: String = name.chars().filter(char::is_ascii_digit).collect();
    let is_number = !digits.is_empty() && !name.contains(char::is_alphabetic);
    if is_number { digits } else { normalise::name(name) }
}

/// Whether a speaker has a shorter or longer form of one of the owner's names, or a full name that
/// one of their addresses spells, as `vi.tormar@example.org` spells Vi Tormar.
fn resembles_owner(speaker: &str, options: &ReadOptions) -> bool {
    let words_of = |text: &str| {
        let text = normalise::name(text);
        let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        words.map(str::to_owned).collect_vec()
    };
    let is_within = |some: &[String], all: &[String]| {
        !some.is_empty() && some.iter().all(|word| all.contains(word))
    };
    let words = words_of(speaker);
    let mut names = options.own_names.iter().map(|name| words_of(name));
    let mut addresses = options.own_addresses.iter().map(|address| words_of(address));
    names.any(|own| is_within(&words, &own) || is_within(&own, &words))
        || (words.len() > 1 && addresses.any(|own| is_within(&words, &own)))
}

/// Whom an export is named after: `WhatsApp Chat - Bo Lund (1).zip/_chat.txt` gives "Bo Lund".
fn title_in(path: &str) -> Option<&str> {
    let name = path.rsplit('/').take(2).find(|part| part.contains("WhatsApp"))?;
    let name = name.trim_end_matches(".txt").trim_end_matches(".zip");
    let is_copy_number = |text: &str| text.trim_end_matches(')').parse::<u8>().is_ok();
    let copy = name.rsplit_once(" (").filter(|(_, number)| is_copy_number(number));
    let name = copy.map_or(name, |(name, _)| name);
    let titles = TITLE_STARTS.iter().filter_map(|start| Some(name.split_once(start)?.1));
    let title = titles.max_by_key(|title| title.len())?;
    Some(title.trim_matches(normalise::is_invisible)).filter(|title| !title.trim().is_empty())
}
