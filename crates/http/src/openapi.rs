//! The OpenAPI document, generated from the routes. What all routes share is added here.

use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{
        Components, ContentBuilder, HeaderBuilder, InfoBuilder, OpenApi, Ref, RefOr, Required,
        ResponseBuilder,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

use crate::{
    error::ErrorReply,
    generators,
    request::{MomentParams, WriteParams},
    routes,
};

const POSTED_READS: [&str; 3] = ["/v1/context", "/v1/search", "/v1/rooms/recall"];
/// These take no clocks, and give no position.
const TURNS: [&str; 2] = ["/v1/rooms/recall", "/v1/rooms/facts"];

const ERRORS: [(&str, &str); 6] = [
    ("400", "A field or parameter is not valid; `details.field` names it"),
    ("401", "The token is missing, unknown or revoked"),
    ("403", "The token lacks the scope, the space or the owner's authority"),
    ("404", "The record is missing, hidden, erased or in another space"),
    ("409", "The request conflicts with the present state; `code` says how"),
    ("503", "The database is unavailable or the server is overloaded; retry"),
];

pub fn openapi() -> OpenApi {
    let mut document = routes::all().into_openapi();
    document.info = InfoBuilder::new()
        .title("Kith")
        .version(env!("CARGO_PKG_VERSION"))
        .description(Some("People and relationship memory for AI assistants."))
        .build();
    let components = document.components.get_or_insert_default();
    let mut schemas = vec![(ErrorReply::name().into(), ErrorReply::schema())];
    ErrorReply::schemas(&mut schemas);
    components.schemas.extend(schemas);
    restate_for_generators(components);
    components
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    document.security = Some(vec![SecurityRequirement::new("token", Vec::<String>::new())]);
    for (path, item) in &mut document.paths.paths {
        item.get.iter_mut().for_each(|read| complete(path, read, false));
        let others = [&mut item.post, &mut item.patch, &mut item.put, &mut item.delete];
        others
            .into_iter()
            .flatten()
            .for_each(|other| complete(path, other, !POSTED_READS.contains(&path.as_str())));
    }
    document
}

fn restate_for_generators(components: &mut Components) {
    let derived =
        components.schemas.iter().map(|(name, schema)| (name.clone(), serde_json::json!(schema)));
    let derived: serde_json::Map<_, _> = derived.collect();
    let mut restated = derived.clone();
    generators::restate(&mut restated);
    components.schemas.retain(|name, _| restated.contains_key(name));
    for (name, schema) in
        restated.into_iter().filter(|(name, schema)| derived.get(name) != Some(schema))
    {
        components
            .schemas
            .insert(name, serde_json::from_value(schema).expect("a restated schema is valid"));
    }
}

fn complete(path: &str, operation: &mut Operation, is_write: bool) {
    let parameter = |name: &str, place, required| {
        let named = ParameterBuilder::new().name(name).parameter_in(place).required(required);
        named.schema(Some(String::schema()))
    };
    let in_path = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let mut shared: Vec<_> = in_path
        .map(|name| parameter(name, ParameterIn::Path, Required::True))
        .map(|id| id.schema(Some(Ref::from_schema_name("Id"))).build())
        .collect();
    shared.push(parameter("Kith-Space", ParameterIn::Header, Required::False).build());
    if is_write {
        shared.push(parameter("Idempotency-Key", ParameterIn::Header, Required::True).build());
    }
    if is_write || TURNS.contains(&path) {
        shared.extend(WriteParams::into_params(|| None));
    } else {
        shared.extend(MomentParams::into_params(|| None));
    }
    operation.parameters.get_or_insert_default().extend(shared.into_iter().map(Into::into));
    operation.tags = path.split('/').nth(2).map(|tag| vec![tag.to_owned()]);
    let responses = &mut operation.responses.responses;
    for (status, success) in responses.iter_mut() {
        if let RefOr::T(success) = success {
            success.description =
                if status == "201" { "It was stored" } else { "It succeeded" }.into();
        }
    }
    for success in responses.values_mut().filter(|_| !TURNS.contains(&path)) {
        if let RefOr::T(success) = success {
            let position = HeaderBuilder::new().schema(Some(i64::schema())).build();
            success.headers.insert("Kith-Position".into(), position.into());
        }
    }
    let too_large = operation.request_body.is_some().then_some(("413", "The body is too large"));
    for (status, description) in ERRORS.into_iter().chain(too_large) {
        let body = ContentBuilder::new().schema(Some(Ref::from_schema_name("ErrorReply"))).build();
        let response =
            ResponseBuilder::new().description(description).content("application/json", body);
        responses.insert(status.into(), response.build().into());
    }
}
