//! Derives a tool's JSON Schema from its argument type, in a simple form that every client can pass
//! to its model.

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

type Object = Map<String, Value>;

/// The schema of `T`, with no references or unions in it.
pub fn of<T: ToSchema>() -> Object {
    let mut named = Vec::new();
    T::schemas(&mut named);
    let definitions: Object =
        named.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
    simplify(&json!(T::schema()), &definitions)
}

/// Rewrites a schema for the model APIs that refuse references and unions. Each `$ref` is replaced
/// by its definition, and "this or null" becomes "this", since an optional field is already not
/// required. Every `format` but `uuid` is dropped.
fn simplify(schema: &Value, definitions: &Object) -> Object {
    let mut keywords = schema.as_object().cloned().unwrap_or_default();
    let referred = keywords
        .remove("$ref")
        .and_then(|path| definitions.get(path.as_str()?.rsplit('/').next()?));
    let choices = keywords.remove("oneOf").unwrap_or_default();
    let non_null_choice =
        choices.as_array().into_iter().flatten().find(|choice| choice["type"] != "null");
    if let Some(types) = keywords.get("type").and_then(Value::as_array) {
        keywords["type"] = types[0].clone();
    }
    if let Some(items) = keywords.get_mut("items") {
        *items = simplify(items, definitions).into();
    }
    for property in keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut)
    {
        *property = simplify(property, definitions).into();
    }
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    keywords.retain(|keyword, value| keyword != "format" || value == "uuid");
    let mut simplified =
        referred.or(non_null_choice).map(|inner| simplify(inner, definitions)).unwrap_or_default();
    simplified.extend(keywords);
    simplified
}
