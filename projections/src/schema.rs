//! The projection tables, described as data so that storing, copying, purging and comparing
//! are written once for all of them.

use kith_domain::Kind;
use uuid::Uuid;

/// The schema that serves.
pub const LIVE: &str = "kith_live";
/// The schema that a rebuild fills.
pub const NEXT: &str = "kith_next";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Uuid,
    Big,
    Small,
    Bool,
    Text,
    Bytes,
}

impl Type {
    pub fn sql(self) -> &'static str {
        match self {
            Type::Uuid => "uuid",
            Type::Big => "bigint",
            Type::Small => "smallint",
            Type::Bool => "boolean",
            Type::Text => "text",
            Type::Bytes => "bytea",
        }
    }
}

/// One value of a row. There are no nulls; an open bound is the type's extreme.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    Uuid(Uuid),
    Big(i64),
    Small(i16),
    Bool(bool),
    Text(String),
    Bytes(Vec<u8>),
}

/// The columns with which every table begins. `level` is the sensitivity enforced.
const STAMP: &[(&str, Type)] = &[
    ("space", Type::Uuid),
    ("record", Type::Uuid),
    ("from_position", Type::Big),
    ("to_position", Type::Big),
    ("level", Type::Small),
];

/// Where `from_position` lies in every row.
pub const FROM_POSITION: usize = 2;

macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident $name:literal ($($column:ident $type:ident),+) $indexes:expr;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Table { $($(#[$doc])* $table,)+ }

        impl Table {
            pub const ALL: &[Table] = &[$(Table::$table),+];

            pub fn name(self) -> &'static str {
                match self { $(Table::$table => $name,)+ }
            }

            fn own_columns(self) -> &'static [(&'static str, Type)] {
                match self { $(Table::$table => &[$((stringify!($column), Type::$type)),+],)+ }
            }

            /// Besides the index by record that every table has. Each begins with the space, or has keys
            /// that are particular to a space.
            fn indexes(self) -> &'static [&'static str] {
                match self { $(Table::$table => &$indexes,)+ }
            }
        }
    };
}

tables! {
    /// Every revision with its content. A family is a record and its parts.
    Record "record" (kind Small, version Small, revision Big, recorded_at Big, family Uuid, content Bytes)
        ["(space, family)"];
    /// What each revision depends on, for every kind of record.
    Dependency "dependency" (kind Small, target_revision Small, target Uuid)
        ["(space, target, kind, from_position)"];
    /// Exact-value lookups.
    Lookup "lookup" (key Uuid)
        ["(space, key, record)"];
    /// The directory.
    Person "person" (standing Small, pinned Bool, sort_key Text)
        ["(space, sort_key, record)"];
    /// The merges in force.
    Redirect "redirect" (source Uuid, target Uuid)
        [];
    /// Search terms of people and organizations.
    Term "term" (holder Uuid, term Text)
        ["(space, term)"];
    /// Assertions, once for each party: the relationship projection, with facts and commitments.
    Claim "claim" (kind Small, topic Small, place Small, party Uuid, other Uuid, active Bool,
                   starts Big, ends Big, due Big, matter Uuid, search Text)
        ["(space, party, kind, record)", "(space, kind, record) WHERE place = 0"];
    /// Each person's share of each interaction.
    History "history" (role Small, kind Small, channel Small, active Bool, person Uuid,
                       interaction Uuid, occurred Big)
        ["(space, person, occurred, interaction, from_position)", "(space, occurred, from_position)"];
    /// The word index: the passages and terms of each message, claim and summary.
    Document "document" (kind Small, author Small, speaker Text, occurred Big, utc_offset Small,
                         grouping Uuid, matter Uuid, about Bytes, passages Text)
        [];
    /// What ties the words of a message to people and claims, or withholds them.
    Link "link" (kind Small, source Uuid, span_start Big, span_end Big, target Uuid)
        [];
    /// The keys of every word of each revision that has text, with a space between keys. Erasure finds
    /// names by them, through the function that [`word_lookup`] creates.
    Word "word" (kind Small, keys Text)
        ["USING gin (string_to_array(keys, ' ')) WITH (gin_pending_list_limit = 256)"];
}

impl Table {
    pub fn columns(self) -> impl Iterator<Item = (&'static str, Type)> {
        STAMP.iter().chain(self.own_columns()).copied()
    }

    /// Whether a kind of record can have rows here. The fold checks this of every row in a debug build.
    pub fn may_hold(self, kind: Kind) -> bool {
        use Kind::*;
        match self {
            Table::Record | Table::Dependency | Table::Lookup => true,
            Table::Person => kind == Person,
            Table::Redirect => kind == Redirect,
            Table::Term => matches!(kind, Person | Identifier | Organization),
            Table::Claim => kind == Assertion,
            Table::History => kind == Participant,
            Table::Document => matches!(kind, Source | Assertion | Summary | Identifier),
            Table::Link => {
                matches!(kind, Mention | Evidence | Withholding | Redirect | Person | Organization)
            }
            Table::Word => !matches!(kind, Participant | Interaction),
        }
    }

    /// Creates the bare table, which `COPY` can fill.
    pub fn create(self, schema: &str) -> String {
        let column = |(name, kind): (&str, Type)| {
            // Byte order makes prefixes into ranges, whatever the database's locale.
            let collation = if kind == Type::Text { " COLLATE \"C\"" } else { "" };
            format!("{name} {}{collation} NOT NULL", kind.sql())
        };
        let columns: Vec<_> = self.columns().map(column).collect();
        format!("CREATE TABLE {schema}.{} ({});", self.name(), columns.join(", "))
    }

    pub fn create_indexes(self, schema: &str) -> String {
        let indexes = ["(space, record, from_position)"].iter().chain(self.indexes());
        indexes.map(|index| format!("CREATE INDEX ON {schema}.{} {index};", self.name())).collect()
    }

    /// Turns row-level security on, and lets the serving role in.
    pub fn protect(self, schema: &str) -> String {
        let table = format!("{schema}.{}", self.name());
        format!(
            "CALL kith.isolate('{table}'); GRANT USAGE ON SCHEMA {schema} TO kith_server;
             GRANT SELECT, INSERT, DELETE, UPDATE (to_position, level) ON {table} TO kith_server;"
        )
    }
}

/// Creates the function that finds the revisions with all of some word keys.
///
/// PostgreSQL does not use a GIN index under row-level security. So the function runs as the tables' owner,
/// makes the same check of the space as the policy does, and returns only ids and positions.
pub fn word_lookup(schema: &str) -> String {
    format!(
        "CREATE FUNCTION {schema}.having_words(wanted_space uuid, wanted_keys text[])
         RETURNS TABLE (record uuid, from_position bigint, kind smallint)
         LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog SET enable_seqscan = off SET jit = off
         BEGIN ATOMIC
             SELECT w.record, w.from_position, w.kind
             FROM (SELECT * FROM {schema}.word WHERE string_to_array(keys, ' ') @> wanted_keys OFFSET 0) w
             WHERE w.space = wanted_space
             AND wanted_space = ANY (string_to_array(current_setting('kith.spaces', true), ',')::uuid[]);
         END;
         REVOKE ALL ON FUNCTION {schema}.having_words FROM PUBLIC;
         GRANT EXECUTE ON FUNCTION {schema}.having_words TO kith_server;"
    )
}

/// Statements that make every dependency point at a record of the same space. They run in
/// separate transactions, because only the brief first one holds up writes to the log.
pub fn same_space_key(schema: &str) -> [String; 2] {
    [
        format!(
            "ALTER TABLE {schema}.dependency ADD CONSTRAINT same_space
             FOREIGN KEY (space, target, target_revision)
             REFERENCES kith.event (space, record, revision) NOT VALID"
        ),
        format!("ALTER TABLE {schema}.dependency VALIDATE CONSTRAINT same_space"),
    ]
}
