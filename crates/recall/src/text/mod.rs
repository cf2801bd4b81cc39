//! Cutting text into sentences, passages and terms.
//!
//! What these functions return is stored in the `document` projection. Any change to it needs a new
//! projection version, so that stored terms and the terms of a question still agree.

mod credentials;
mod passages;
mod sentences;
mod terms;
mod topicless_words;
mod word_lists;

pub use credentials::gives_a_credential;
pub use passages::passages;
pub use sentences::sentences;
pub use terms::{Term, term_texts, terms};
pub use topicless_words::{is_pleasantry, is_task_word};

/// A part of a text, as UTF-8 byte offsets.
pub type Span = std::ops::Range<usize>;

/// Whether each of two spans starts before the other ends. Spans that only meet do not overlap.
pub fn overlap(one: &Span, other: &Span) -> bool {
    one.start < other.end && other.start < one.end
}
