//! A type's JSON Schema, in the plain form that every client can hand to its model.

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

type Object = Map<String, Value>;

pub fn of<T: ToSchema>() -> Object {
    let mut named = Vec::new();
    T::schemas(&mut named);
    let definitions: Object =
        named.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
    plain(&json!(T::schema()), &definitions)
}

/// Several model APIs refuse references and unions, so each reference is written out, and an optional
/// value is one that is not required rather than one that may be null.
fn plain(schema: &Value, definitions: &Object) -> Object {
    let mut own = schema.as_object().cloned().unwrap_or_default();
    let referred =
        own.remove("$ref").and_then(|path| definitions.get(path.as_str()?.rsplit('/').next()?));
    let choices = own.remove("oneOf").unwrap_or_default();
    let present = choices.as_array().into_iter().flatten().find(|choice| choice["type"] != "null");
    if let Some(types) = own.get("type").and_then(Value::as_array) {
        own["type"] = types[0].clone();
    }
    if let Some(items) = own.get_mut("items") {
        *items = plain(items, definitions).into();
    }
    for property in own
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut)
    {
        *property = plain(property, definitions).into();
    }
    if let Some(Value::String(description)) = own.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    own.retain(|keyword, value| keyword != "format" || value == "uuid");
    let mut whole = referred.or(present).map(|inner| plain(inner, definitions)).unwrap_or_default();
    whole.extend(own);
    whole
}
