//! A note: the user's own words, and all that their assistant drew from them.
//!
//! The doc comments on the fields of a note are what an assistant reads in the tool's schema.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Id, Sensitivity,
    record::{Category, CommitmentState, InteractionKind, Predicate},
};

/// Wherever a note names someone, it takes "me" for the user, a name, or a person's id.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    /// The user's own words, whole and untranslated. They can be searched, and all else cites them.
    #[schema(max_length = 20000)]
    pub said: String,
    /// When they said it, as YYYY-MM-DD or an RFC 3339 time. Now by default.
    pub said_at: Option<String>,
    /// An IANA name or +HH:MM. The user's own zone by default.
    pub timezone: Option<String>,
    /// Everyone whom the words are about. Needed only to give details, to settle who is meant, or for
    /// someone whom no other list names.
    #[serde(default)]
    #[schema(max_items = 50)]
    pub people: Vec<NotePerson>,
    /// Lasting facts and preferences. Jobs and family go in `relationships`.
    #[serde(default)]
    #[schema(max_items = 50)]
    pub facts: Vec<NoteFact>,
    /// Ties between people, and jobs.
    #[serde(default)]
    #[schema(max_items = 50)]
    pub relationships: Vec<NoteRelationship>,
    /// Promises and debts, and what became of earlier ones.
    #[serde(default)]
    #[schema(max_items = 50)]
    pub commitments: Vec<NoteCommitment>,
    /// Each time that the user saw, called or wrote to someone. Only what has already happened.
    #[serde(default)]
    #[schema(max_items = 50)]
    pub interactions: Vec<NoteInteraction>,
    /// `sensitive` by default, or the caller's ceiling if that is lower.
    pub sensitivity: Option<Sensitivity>,
}

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NotePerson {
    /// The fullest name that you know. The other lists may call them by it, or by its first word.
    #[schema(max_length = 200)]
    pub name: String,
    /// Which person is meant, if the name fits several.
    pub person_id: Option<Id>,
    /// True for someone new who shares a name with a known person.
    pub new: Option<bool>,
    /// Nicknames and other names. To give a surname to someone who is known by a first name alone,
    /// send that first name as `name` and the full name here.
    #[serde(default)]
    #[schema(max_items = 50)]
    pub also_called: Vec<String>,
    #[schema(max_length = 320)]
    pub email: Option<String>,
    #[schema(max_length = 320)]
    pub phone: Option<String>,
    /// YYYY-MM-DD, or --MM-DD if the year is unknown.
    pub birthday: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NoteFact {
    /// "me", a name or a person's id.
    pub about: String,
    /// One sentence that stands alone, with names for pronouns and dates for words like "yesterday".
    #[schema(max_length = 4000)]
    pub statement: String,
    pub category: Option<Category>,
    /// Since when it is so: YYYY, YYYY-MM or YYYY-MM-DD.
    pub valid_from: Option<String>,
    /// One word for something that has one value at a time, such as "home" or "diet". A later fact
    /// about them on the same topic ends this one.
    #[schema(max_length = 200)]
    pub topic: Option<String>,
    /// The id of an older claim that is no longer so.
    pub replaces: Option<Id>,
}

/// Read as "subject predicate object": Ana `parent` me, me `reports_to` Bo, Cy `introduced_by` Di
/// (Di introduced Cy to the user). A tie that is on record may be sent again, to show which namesake is meant.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NoteRelationship {
    /// "me", a name or a person's id.
    pub subject: String,
    pub predicate: Predicate,
    /// The other person. Give this or `organization`.
    pub object: Option<String>,
    /// The employer, firm or club, by name.
    #[schema(max_length = 200)]
    pub organization: Option<String>,
    /// In English, a job title or what the person is exactly: "sister", "cousin", "neighbour".
    #[schema(max_length = 200)]
    pub qualifier: Option<String>,
    /// When it began: YYYY, YYYY-MM or YYYY-MM-DD.
    pub valid_from: Option<String>,
    /// When it ended. If the same tie is on record, this ends it.
    pub valid_to: Option<String>,
    /// True if this job, manager or partner takes the place of the subject's current one, which then ends. A
    /// promotion or an engagement does too.
    pub replaces_current: Option<bool>,
    /// The id of an older claim that is no longer so.
    pub replaces: Option<Id>,
}

/// A new commitment needs `debtor`, `beneficiary` and `description`. To close one, send `state` with
/// its `commitment_id`, or with the same debtor and beneficiary and the key words of its description.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NoteCommitment {
    /// Who is to do it: "me", a name or a person's id.
    pub debtor: Option<String>,
    /// To whom it was promised.
    pub beneficiary: Option<String>,
    /// What is to be done, in a few words: "return the ladder".
    #[schema(max_length = 4000)]
    pub description: Option<String>,
    /// YYYY-MM-DD or YYYY-MM. For a known commitment, this moves its date.
    pub due: Option<String>,
    pub commitment_id: Option<Id>,
    /// `completed` if it was kept, and `cancelled` if it was called off or broken for good.
    /// `proposed` is a mere offer. For a part payment, complete the old one and add one for the rest.
    pub state: Option<CommitmentState>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NoteInteraction {
    /// Who took part besides the user, by name or id.
    #[schema(max_items = 50)]
    pub with: Vec<String>,
    /// `meeting` by default.
    pub kind: Option<InteractionKind>,
    /// YYYY-MM-DD or an RFC 3339 time. The day of the note by default.
    pub occurred_at: Option<String>,
    /// What happened, in one sentence.
    #[schema(max_length = 4000)]
    pub summary: Option<String>,
}

impl Note {
    /// Returns each name or id by which the lists other than `people` refer to someone. Each comes
    /// after the path of its field, such as `facts[0].about`.
    pub fn parties(&self) -> Vec<(String, &str)> {
        let mut parties = Vec::new();
        for (place, fact) in self.facts.iter().enumerate() {
            parties.push((format!("facts[{place}].about"), &fact.about));
        }
        for (place, tie) in self.relationships.iter().enumerate() {
            let field = |name| format!("relationships[{place}].{name}");
            parties.push((field("subject"), &tie.subject));
            parties.extend(tie.object.iter().map(|name| (field("object"), name)));
        }
        for (place, owed) in self.commitments.iter().enumerate() {
            let field = |name| format!("commitments[{place}].{name}");
            parties.extend(owed.debtor.iter().map(|name| (field("debtor"), name)));
            parties.extend(owed.beneficiary.iter().map(|name| (field("beneficiary"), name)));
        }
        for (place, event) in self.interactions.iter().enumerate() {
            let field = |number| format!("interactions[{place}].with[{number}]");
            parties.extend(event.with.iter().enumerate().map(|(at, name)| (field(at), name)));
        }
        parties.into_iter().map(|(field, name)| (field, name.trim())).collect()
    }
}

/// A note to store, with what the service has looked up for it.
#[derive(Clone, Debug)]
pub struct NoteWithRoles {
    pub note: Note,
    /// Each phrase in the note such as "my sister", with the people whom it fits.
    pub roles: Vec<(String, Vec<Id>)>,
}

vocabulary! {
    pub enum PersonOutcome { Created, Matched }

    /// `matched` was known already. `conflict` was stored, but the owner wrote otherwise and must settle it.
    pub enum ClaimOutcome { Created, Matched, Updated, Ended, Conflict }
}

/// What a note did. It is stored with the idempotency key, so it holds no names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteResult {
    /// The message that holds the note's words.
    pub source: Id,
    pub people: Vec<NoteMention>,
    /// Each assertion and interaction that the note made or touched, with what it did to it.
    pub formed: Vec<(Id, ClaimOutcome)>,
    /// The claims that still hold, though the note may have been meant to end them.
    pub still_open: Vec<Id>,
}

/// One person whom a note is about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteMention {
    pub mention: Id,
    pub outcome: PersonOutcome,
    /// Whether the note's name for them was only a shorter or longer form of a name that they have.
    pub is_likely: bool,
}
