//! Rewrites the derived OpenAPI schemas into forms that client generators can read. The JSON that
//! each schema accepts stays the same.

use serde_json::{Map, Value, json};

/// The document's schemas, by name.
type Schemas = Map<String, Value>;

/// The schema names for the variants of `kith_projections::answer::Detail`, in the order of that
/// enum.
const KINDS_OF_ASSERTION: [&str; 3] =
    ["RelationshipAssertion", "FactAssertion", "CommitmentAssertion"];

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

/// Splits a schema that extends `Assertion` into one schema for each kind of assertion, because
/// generators can extend an object but not a union. Any other schema is returned as it is.
fn for_each_kind(schema: &Value) -> Vec<Value> {
    let Some(parts) = schema["allOf"].as_array().filter(|parts| parts[0] == reference("Assertion"))
    else {
        return vec![schema.clone()];
    };
    KINDS_OF_ASSERTION.iter().map(|kind| json!({ "allOf": [reference(kind), parts[1]] })).collect()
}

/// Redefines the schema `union` as a `oneOf` of named schemas. Each choice extends some type, and
/// is named `prefix` plus that type's name, as in `RevisedFactAssertion`.
fn name_the_choices(schemas: &mut Schemas, union: &str, prefix: &str, choices: Vec<Value>) {
    let mut references = Vec::new();
    for choice in choices {
        let extended = choice["allOf"][0]["$ref"].as_str().and_then(|path| path.rsplit('/').next());
        let name = format!("{prefix}{}", extended.unwrap_or_default());
        references.push(reference(&name));
        schemas.insert(name, choice);
    }
    schemas[union] = json!({ "oneOf": references });
}

/// Turns `Assertion`, which is derived as common fields plus a union of details, into a union of
/// three named objects. The schemas that extend it are split likewise.
fn name_the_kinds_of_assertion(schemas: &mut Schemas) {
    let details = schemas.remove("Detail").unwrap_or_default();
    let parts = schemas["Assertion"]["allOf"].clone();
    schemas.insert("AssertionBase".into(), json!({ "allOf": [parts[1], parts[2]] }));
    for (index, kind) in KINDS_OF_ASSERTION.into_iter().enumerate() {
        schemas.insert(
            kind.into(),
            json!({ "allOf": [reference("AssertionBase"), details["oneOf"][index]] }),
        );
    }
    schemas["Assertion"] = json!({ "oneOf": KINDS_OF_ASSERTION.map(reference) });
    let histories = for_each_kind(&schemas["AssertionHistory"]);
    name_the_choices(schemas, "AssertionHistory", "Revised", histories);
    let records = schemas["FormedRecord"]["oneOf"].as_array().into_iter().flatten();
    let records = records.flat_map(for_each_kind).collect();
    name_the_choices(schemas, "FormedRecord", "Formed", records);
}

/// Makes each `Paged_X` schema refer to `X` for its items, instead of holding an unnamed copy of
/// it.
fn name_the_items_of_pages(schemas: &mut Schemas) {
    let pages: Vec<String> =
        schemas.keys().filter(|name| name.starts_with("Paged_")).cloned().collect();
    for page in pages {
        let name = &page["Paged_".len()..];
        let items = &mut schemas[&page]["properties"]["items"]["items"];
        let copy = std::mem::replace(items, reference(name));
        schemas.entry(name).or_insert(copy);
    }
}

/// Gives a name, such as `Write_update_person`, to each nameless object among the writes of a batch.
fn name_the_writes(schemas: &mut Schemas) {
    let mut command = schemas["Command"].take();
    let writes = command["oneOf"].as_array_mut().into_iter().flatten();
    for (key, body) in writes.filter_map(|write| write["properties"].as_object_mut()).flatten() {
        if body["type"] == "object" {
            let name = format!("Write_{key}");
            schemas.insert(name.clone(), std::mem::replace(body, reference(&name)));
        }
    }
    schemas["Command"] = command;
}

/// Applies all the rewrites of this module.
pub fn rewrite(schemas: &mut Schemas) {
    name_the_items_of_pages(schemas);
    name_the_kinds_of_assertion(schemas);
    name_the_writes(schemas);
}
