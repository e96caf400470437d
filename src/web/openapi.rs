//! The OpenAPI description, made from the routes' types.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::failure::Failure;
use super::route::Route;

pub fn describe(prefix: &str, routes: impl IntoIterator<Item = Route>) -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut schemas =
        settings.with(|settings| settings.definitions_path = "/components/schemas".into()).into_generator();
    let mut paths = json!({});
    for route in routes {
        let (path, method) = (format!("{prefix}{}", route.path), route.method.as_str().to_lowercase());
        paths[path][method] = operation(&route, &mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "session-memory", "version": env!("CARGO_PKG_VERSION")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas.take_definitions(true),
        },
    })
}

fn operation(route: &Route, schemas: &mut SchemaGenerator) -> Value {
    let content = |schema: Schema| json!({"application/json": {"schema": schema}});
    let in_path = route.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).map(|name| {
        let description = format!("The {name}'s id, or a unique start of it");
        json!({"name": name, "in": "path", "required": true, "description": description, "schema": {"type": "string"}})
    });
    let parameters: Vec<_> = in_path.chain(route.parameters.iter().flat_map(query_parameters)).collect();
    let mut operation = json!({
        "summary": route.summary,
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done", "content": content((route.reply)(schemas))},
            "default": {"description": "Refused or failed", "content": content(schemas.subschema_for::<Failure>())},
        },
    });
    if let Some(body) = route.body {
        operation["requestBody"] = json!({"required": true, "content": content(body(schemas))});
    }
    operation
}

fn query_parameters(schema: &Schema) -> impl Iterator<Item = Value> {
    let schema = schema.as_value();
    schema["properties"].as_object().into_iter().flatten().map(|(name, property)| {
        let required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        json!({"name": name, "in": "query", "required": required, "description": property["description"], "schema": property})
    })
}
