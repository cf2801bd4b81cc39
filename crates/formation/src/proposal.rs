//! What an extractor proposes, and the names of the extractors. A proposal may be wrong in any way:
//! the gate decides whether it is accepted.

use std::ops::Range;

use kith_domain::{
    command::Stance,
    record::{Act, Category, Channel, CommitmentState, InteractionKind, Predicate},
    vocabulary,
};
use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

/// The built-in extractor's name and version. Raise the version whenever a change makes the
/// extractor find something different in the same message.
pub const BUILT_IN: &str = "builtin@2";
/// The extractor name for proposals that the caller of the API sent with a message.
pub const CALLER: &str = "caller";
/// The start of the name of every extractor that is a language model.
pub(crate) const MODEL_PREFIX: &str = "model:";

vocabulary! {
    pub enum ProposalKind { Fact, Relationship, Commitment, Transition, Interaction, Distinct, Forget, Alias }

    pub enum MentionKind { Person, Organization }
}

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Proposals {
    #[serde(default, deserialize_with = "each_alone")]
    #[schema(value_type = Vec<ProposedMention>, max_items = 64)]
    pub mentions: Vec<Option<ProposedMention>>,
    /// One that cannot be read is rejected alone, as `malformed`.
    #[serde(default, deserialize_with = "each_alone")]
    #[schema(value_type = Vec<Proposal>, max_items = 64)]
    pub items: Vec<Option<Proposal>>,
}

/// Deserializes a list in which a malformed item becomes `None` and does not fail the others. A
/// null field counts as missing, because a model under a strict schema must send every field.
pub(crate) fn each_alone<'de, T: serde::de::DeserializeOwned, D: Deserializer<'de>>(
    input: D,
) -> Result<Vec<Option<T>>, D::Error> {
    let read = |mut item: serde_json::Value| {
        item.as_object_mut()?.retain(|_, value| !value.is_null());
        serde_json::from_value(item).ok()
    };
    Ok(Vec::deserialize(input)?.into_iter().map(read).collect())
}

/// A person or an organization, as the message refers to them.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposedMention {
    /// Any label that is unique in this message, other than `owner`, `author` and `addressee`.
    pub id: String,
    /// `person` by default.
    pub kind: Option<MentionKind>,
    /// Exact words of the message, such as "My sister Maya".
    pub quote: String,
    /// The quote's UTF-8 byte offset; by default its first place in the text.
    pub start: Option<usize>,
    /// The name inside the quote. Without it, the quote is the name, or a phrase such as "my brother".
    /// For a pronoun, it is the name of someone whom an earlier turn of the conversation mentions.
    pub name: Option<String>,
    /// The person whom the quote means, which may then be a pronoun.
    pub person_id: Option<kith_domain::Id>,
    /// Words of the message that tell them from a namesake, such as "the board".
    pub description: Option<String>,
    /// Use it only if someone is known by this name already.
    #[serde(default)]
    pub if_known: bool,
}

/// One thing that a message says. A party is a mention's id, `owner`, `author` or `addressee`.
/// A date is written as anywhere else, or is words of the message, such as "last June".
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    #[schema(required, nullable = false)]
    pub kind: Option<ProposalKind>,
    /// The exact words that say it.
    pub quote: String,
    pub start: Option<usize>,
    pub subject: Option<String>,
    pub predicate: Option<Predicate>,
    pub object: Option<String>,
    pub qualifier: Option<String>,
    pub category: Option<Category>,
    /// For a fact; the quote by default.
    pub statement: Option<String>,
    pub birthday: Option<String>,
    /// What a fact settles, such as `home`. It ends the subject's earlier fact on that topic.
    pub topic: Option<String>,
    pub stance: Option<Stance>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub debtor: Option<String>,
    pub beneficiary: Option<String>,
    /// For a commitment; the quote by default.
    pub description: Option<String>,
    pub act: Option<Act>,
    pub due: Option<String>,
    /// For a transition: `completed` or `cancelled`.
    pub state: Option<CommitmentState>,
    /// For an interaction; `meeting` by default.
    pub interaction: Option<InteractionKind>,
    pub channel: Option<Channel>,
    pub occurred_at: Option<String>,
    /// For an interaction, with the owner if they took part; for `distinct`, the two mentions.
    #[serde(default)]
    pub participants: Vec<String>,
    /// The author passes on what someone else said.
    #[serde(default)]
    pub reported: bool,
    /// Use it only to change a stored claim, and say nothing if there is none.
    #[serde(default)]
    pub if_known: bool,
}

/// A plain statement or question in a message, with the people whom it is about. It is recorded
/// whether or not it forms a claim.
pub(crate) struct Remark {
    /// Its bytes in the message.
    pub span: Range<usize>,
    /// The ids of the mentions that it is about.
    pub about: Vec<String>,
}
