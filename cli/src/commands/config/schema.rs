//! The JSON schema of `tenter.toml`, in the draft that editors' TOML plugins read.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

pub fn generate() -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    let mut tables = json!({});
    for (name, setting) in super::all_settings() {
        let table = &mut tables[name];
        table["type"] = "object".into();
        table["additionalProperties"] = false.into();
        if let Some(hook) = tenter_hooks::find(name) {
            table["description"] = hook.summary().into();
        }

        let mut schema = (setting.schema)(&mut generator).to_value();
        // This draft ignores whatever stands beside a reference.
        if !schema.is_object() || schema.get("$ref").is_some() {
            schema = json!({"allOf": [schema]});
        }
        let help = setting.help.lines().map(str::trim).chain(setting.project.caveat());
        schema["description"] = help.collect::<Vec<_>>().join(" ").into();
        if let Some(default) = Some((setting.default)()).filter(|value| !value.is_null()) {
            schema["default"] = default;
        }
        if setting.is_open() {
            *table = schema;
        } else {
            table["properties"][setting.key] = schema;
        }
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "tenter.toml",
        "type": "object",
        "properties": tables,
        "additionalProperties": {"type": "object", "description": "Settings of a hook of your own."},
        "definitions": generator.take_definitions(true),
    })
}
