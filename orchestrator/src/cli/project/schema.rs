//! The JSON Schema of a project file.

use clap::{Arg, ArgAction, Command};
use serde_json::{Map, Value, json};

use super::file::{PATHS, PROFILES};

pub fn schema(cli: &Command) -> Value {
    let mut paths = one_or_more(json!({"type": ["string", "null"]}));
    paths["description"] = json!("The catalogs, folders and suites to use when none is named");
    let mut keys = Map::from_iter([(PATHS.to_owned(), paths)]);
    keys.extend(super::keys(cli).map(|(name, option)| (name.to_owned(), option_schema(option))));
    let profiles = json!({
        "description": "Named sets of these keys, for --profile",
        "type": ["object", "null"],
        "additionalProperties": mapping(keys.clone()),
    });
    keys.insert(PROFILES.to_owned(), profiles);
    let mut schema = mapping(keys);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("stressctl project");
    schema
}

fn mapping(keys: Map<String, Value>) -> Value {
    json!({
        "type": ["object", "null"],
        "properties": keys,
        "patternProperties": {"^(x-|\\.|<<$)": {}},
        "additionalProperties": false,
    })
}

fn option_schema(option: &Arg) -> Value {
    let choices: Vec<Value> = option.get_possible_values().iter().map(|choice| choice.get_name().into()).collect();
    let scalar = match choices.is_empty() {
        true => json!({"type": ["string", "number", "boolean", "null"]}),
        false => json!({"enum": Vec::from_iter(choices.into_iter().chain([Value::Null]))}),
    };
    let mut schema = match option.get_action() {
        ArgAction::Append => one_or_more(scalar),
        ArgAction::Set => scalar,
        _ => json!({"type": ["boolean", "null"]}),
    };
    schema["description"] = json!(option.get_help().map(ToString::to_string).unwrap_or_default());
    schema
}

fn one_or_more(item: Value) -> Value {
    json!({"anyOf": [{"type": "array", "items": item}, item]})
}
