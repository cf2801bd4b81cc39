//! The `vocabulary!` macro, which declares an enum whose variants are a closed set of words.

/// Declares an enum whose variants are spelled in snake case in JSON, SQL and output alike.
///
/// A doc comment on such an enum becomes its description in the OpenAPI document, so notes for
/// readers of the code are written as plain comments.
#[macro_export]
macro_rules! vocabulary {
    ($($(#[$meta:meta])* pub enum $name:ident { $($body:tt)* })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($body)* }
    )+};
}
