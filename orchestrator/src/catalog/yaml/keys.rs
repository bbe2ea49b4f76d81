//! The keys of a catalog file. Validation, suggestions and the JSON Schema all come from these tables.

use serde_json::{Value, json};

pub struct Key {
    pub name: &'static str,
    pub form: Form,
    pub meaning: &'static str,
}

pub enum Form {
    Scalar,
    /// A list of scalars, or one.
    Scalars,
    /// Scalars by any name.
    ScalarByName,
    /// Lists of scalars by any name.
    ScalarsByName,
    Mapping(&'static [Key]),
    /// A mapping, or the value of its first key.
    MappingOrScalar(&'static [Key]),
    /// A list of mappings, or one.
    Mappings(&'static [Key]),
}

pub const fn key(name: &'static str, form: Form, meaning: &'static str) -> Key {
    Key { name, form, meaning }
}

pub const FILE: &[Key] = &[
    key(
        "defaults",
        Form::Mapping(DEFAULTS),
        "For every test of the file: lists add to a test's own, single values yield",
    ),
    key("tests", Form::Mappings(TEST), "The tests"),
];

pub const TEST: &[Key] = &[
    key("id", Form::Scalar, "Required, and unique in the file"),
    key("steps", Form::Mappings(STEP), "Actions that share one scratch folder, in place of `main`"),
    key("summary", Form::Scalar, "What the test shows"),
    key("bug", Form::Scalars, "Bugs that the test covers"),
    key("tags", Form::Scalars, "Words for --tags to select by"),
    key("source", Form::Scalars, "Java files to compile, relative to the catalog"),
    key("library", Form::Scalars, "Source roots, class folders and jars, relative to the catalog"),
    key("modules", Form::Scalars, "MODULE or MODULE/PACKAGE[:open|:+open] that the test uses"),
    key("whitebox", Form::Scalar, "Whether the test uses the WhiteBox API"),
    MAIN,
    FLAGS,
    ARGS,
    ENV,
    TIMEOUT,
    key("requires", Form::Scalar, "A condition in jtreg's grammar; the test is skipped where it is false"),
    key("resources", Form::Mapping(RESOURCES), "What to reserve for the test"),
    key("matrix", Form::ScalarsByName, "Axes: one test for each combination, with ${axis} replaced"),
    key("ignore", Form::Scalar, "Why the test is skipped"),
    key("known", Form::Mapping(KNOWN), "A failure that is expected for now: the test runs, and does not fail the run"),
    key("bench", Form::Mapping(BENCH), "Makes the test a benchmark of a method of its class"),
    EXPECTATIONS,
];

/// Every key of a test but `id` and `steps`.
pub const DEFAULTS: &[Key] = TEST.split_at(2).1;

pub const STEP: &[Key] = &[
    MAIN,
    key("driver", Form::Scalar, "A class that prepares or checks, run without the flags under test"),
    key("compile", Form::Scalars, "Java files to compile at this point"),
    key("shell", Form::Scalar, "A command line for sh, or a script file"),
    FLAGS,
    ARGS,
    ENV,
    TIMEOUT,
    EXPECTATIONS,
];

pub const RESOURCES: &[Key] = &[
    key("cpus", Form::Scalar, "How many CPUs the test keeps busy; default 1"),
    key("memory", Form::Scalar, "Resident memory to reserve, and the most that the test may use, such as 512m"),
    key("exclusive", Form::Scalar, "Whether the test needs the machine to itself"),
    key("numa", Form::Scalar, "local, interleave or a node's number"),
];

pub const KNOWN: &[Key] = &[
    key("bug", Form::Scalar, "The bug that makes it fail"),
    key("until", Form::Scalar, "The last day on which the failure is excused, such as 2027-01-31"),
    key("when", Form::Scalar, "A condition, as in `requires`: where the failure is expected; default everywhere"),
    key("signature", Form::Scalar, "A regular expression that the failure's signature or reason must match"),
];

pub const BENCH: &[Key] = &[
    key("method", Form::Scalar, "The @Benchmark method; not needed if the class has only one"),
    key("mode", Form::Scalar, "avgt (average time, the default), thrpt (throughput), sample or ss (single shot)"),
    key("unit", Form::Scalar, "The score's unit of time: ns, us (the default), ms, s, min, hr or day"),
    key("forks", Form::Scalar, "How many new processes run it; default 5"),
    key("warmup", Form::MappingOrScalar(PHASE), "The iterations of each fork that do not count, or their number"),
    key("measurement", Form::MappingOrScalar(PHASE), "The iterations of each fork that count, or their number"),
    key("threads", Form::Scalar, "How many threads run it; default 1"),
    key("params", Form::ScalarsByName, "Values of @Param fields: one test for each combination, as under `matrix`"),
    key("within", Form::Mappings(WITHIN), "Bounds on its time, against other benchmarks of the file"),
];

pub const PHASE: &[Key] = &[
    key("iterations", Form::Scalar, "How many; default 5"),
    key("time", Form::Scalar, "The length of each, such as 200ms; default 1s"),
];

pub const WITHIN: &[Key] = &[
    key("times", Form::Scalar, "How many times the baseline's time an operation may take"),
    key("of", Form::Scalar, "The baseline's id; default this test's"),
    key("at", Form::ScalarByName, "The baseline's parameters, where they are not this test's"),
];

pub const EXPECT: &[Key] = &[
    key("exit", Form::Scalar, "The exit status that passes"),
    key("stdout", Form::Scalars, "Regular expressions that standard output must each match"),
    key("stderr", Form::Scalars, "Regular expressions that standard error must each match"),
];

const MAIN: Key = key("main", Form::Scalar, "The class whose main method is run");
const FLAGS: Key = key("flags", Form::Scalars, "VM flags: a list, or one line split like a shell's");
const ARGS: Key = key("args", Form::Scalars, "Arguments");
const ENV: Key = key("env", Form::ScalarByName, "Environment variables");
const TIMEOUT: Key = key("timeout", Form::Scalar, "A duration such as 4m; a bare number is seconds; default 120");
const EXPECTATIONS: Key = key("expect", Form::Mapping(EXPECT), "What the process must print and exit with");

/// The JSON Schema of a catalog file.
pub fn schema() -> Value {
    let mut schema = mapping_schema(FILE);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("stressctl catalog");
    schema
}

fn mapping_schema(keys: &[Key]) -> Value {
    let properties: serde_json::Map<_, _> = keys.iter().map(|key| (key.name.to_owned(), key_schema(key))).collect();
    let required: Vec<_> = keys.iter().map(|key| key.name).filter(|&name| name == "id").collect();
    json!({
        "type": ["object", "null"],
        "properties": properties,
        "required": required,
        "patternProperties": {"^(x-|\\.|<<$)": {}},
        "additionalProperties": false,
    })
}

fn key_schema(key: &Key) -> Value {
    let scalar = json!({"type": ["string", "number", "boolean", "null"]});
    let one_or_more = |item: &Value| json!({"anyOf": [{"type": "array", "items": item}, item]});
    let by_name = |value: Value| json!({"type": ["object", "null"], "additionalProperties": value});
    let mut schema = match key.form {
        Form::Scalar => scalar,
        Form::Scalars => one_or_more(&scalar),
        Form::ScalarByName => by_name(scalar),
        Form::ScalarsByName => by_name(one_or_more(&scalar)),
        Form::Mapping(keys) => mapping_schema(keys),
        Form::MappingOrScalar(keys) => json!({"anyOf": [mapping_schema(keys), scalar]}),
        Form::Mappings(keys) => one_or_more(&mapping_schema(keys)),
    };
    schema["description"] = json!(key.meaning);
    schema
}
