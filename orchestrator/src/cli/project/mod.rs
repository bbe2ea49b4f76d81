//! `stressctl.yaml`: a project's default paths and options, and its profiles.
//!
//! Its keys are the long options of `run`, as clap declares them. The file only adds words to the command line, which is
//! then parsed as if they had been typed, so an option means the same in both places.

mod file;
pub mod schema;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::Resettable;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use indexmap::IndexMap;

use self::file::{PATHS, Project};
use crate::cli::error::CommandError;
use crate::error::Result;
use crate::files::JOURNAL_FILE;
use crate::plan::PROJECT_FILE;
use crate::store::{LATEST, REPORTS};

/// The commands that read the file. Each takes the keys that are options of its own.
const COMMANDS: [&str; 2] = ["run", "list"];

/// The options that make sense only when typed.
const NOT_KEYS: [&str; 6] = ["profile", "project", "no-project", "resume", "rerun-failed", "help"];

/// What a run's journal does not bring back, beside the cluster's options.
const NOT_RECORDED: [&str; 5] = ["out", "budget", "fail-fast", "fail-on-new", "allow-incomplete"];
const CLUSTER_HEADING: &str = "Cluster";

/// The values of options by their long names, and of [`PATHS`]. A switch that is on has none.
type Values = IndexMap<String, Vec<OsString>>;

/// A command's options, and those that say how the project file has completed them.
#[derive(clap::Args)]
#[group(skip)]
pub struct InProject<T: clap::Args> {
    #[command(flatten)]
    pub options: T,
    /// Take the paths and options of this profile of stressctl.yaml
    #[arg(long, value_name = "NAME", help_heading = "Project")]
    profile: Option<String>,
    /// Read this project file, and not the nearest stressctl.yaml
    #[arg(long, value_name = "FILE", help_heading = "Project")]
    project: Option<PathBuf>,
    /// Do not read stressctl.yaml
    #[arg(long, conflicts_with_all = ["profile", "project"], help_heading = "Project")]
    no_project: bool,
}

/// The options of `run` that the file can set.
fn keys(cli: &Command) -> impl Iterator<Item = (&str, &Arg)> {
    let options = cli.find_subcommand("run").into_iter().flat_map(Command::get_arguments);
    options.filter_map(|arg| Some((arg.get_long()?, arg))).filter(|(long, _)| !NOT_KEYS.contains(long))
}

/// The command line with what the project adds to it.
pub fn complete(cli: Command, words: Vec<OsString>) -> Result<Vec<OsString>> {
    let Some(name) = words.get(1).and_then(|word| COMMANDS.into_iter().find(|name| word == name)) else {
        return Ok(words);
    };
    // What one option requires may come from the file. A mistake is left for the real parse to report.
    let command = cli.find_subcommand(name).expect("it is one of ours").clone();
    let command = command.mut_args(|arg| arg.requires(Resettable::Reset));
    let Ok(matches) = command.clone().try_get_matches_from(&words[1..]) else { return Ok(words) };
    let profile = matches.get_one::<String>("profile");
    let path = matches.get_one::<PathBuf>("project").cloned().or_else(find);
    let Some(path) = path.filter(|_| !matches.get_flag("no_project")) else {
        return match profile {
            Some(name) => Err(CommandError::NoProject(name.clone()).into()),
            None => Ok(words),
        };
    };
    let mut values = Project::read(&path, &cli)?.values(profile.map(String::as_str))?;
    let mut typed = typed_values(&command, &matches);
    if let Some(project_paths) = values.get(PATHS) {
        take_names_as_filters(&mut typed, project_paths);
    }
    let repeats_a_run = repeats_a_run(&typed, &values);
    values.retain(|key, _| {
        let Some(arg) = command.get_arguments().find(|arg| key_of(arg) == key) else { return false };
        let conflicts = |other: &Arg| {
            command.get_arg_conflicts_with(arg).contains(&other) || command.get_arg_conflicts_with(other).contains(&arg)
        };
        let yields = command.get_arguments().any(|other| typed.contains_key(key_of(other)) && conflicts(other));
        // The earlier run's own choices stand, unless a profile is asked for.
        let is_unrecorded = NOT_RECORDED.contains(&key.as_str()) || arg.get_help_heading() == Some(CLUSTER_HEADING);
        !yields && (!repeats_a_run || is_unrecorded || profile.is_some() && key != PATHS)
    });
    values.extend(typed);
    Ok(words.into_iter().take(2).chain(to_words(values)).collect())
}

/// The nearest file, by a path from the working folder.
fn find() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let levels = here.ancestors().position(|folder| folder.join(PROJECT_FILE).is_file())?;
    Some(std::iter::repeat_n("..", levels).chain([PROJECT_FILE]).collect())
}

fn key_of(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(PATHS)
}

fn typed_values(command: &Command, matches: &ArgMatches) -> Values {
    let mut typed = Values::new();
    for arg in command.get_arguments() {
        let id = arg.get_id().as_str();
        if matches.value_source(id) == Some(ValueSource::CommandLine) {
            let values = if arg.get_action().takes_values() { matches.get_raw(id) } else { None };
            typed.insert(key_of(arg).to_owned(), values.into_iter().flatten().map(OsString::from).collect());
        }
    }
    typed
}

/// A word that is no path selects the tests whose names hold it.
fn take_names_as_filters(typed: &mut Values, project_paths: &[OsString]) {
    let Some(paths) = typed.get_mut(PATHS) else { return };
    let is_name = |word: &mut OsString| {
        let path = Path::new(word);
        let is_catalog = path.extension().is_some_and(|end| end == "yaml" || end == "yml");
        !is_catalog && !path.is_absolute() && crate::jtreg::canonical(path).is_err()
    };
    let names: Vec<_> = paths.extract_if(.., is_name).collect();
    if paths.is_empty() {
        paths.extend_from_slice(project_paths);
    }
    for name in names.iter().map(|name| name.to_string_lossy()) {
        let glob = if name.contains(['*', '?']) { name.into_owned() } else { format!("*{name}*") };
        typed.entry("filter".to_owned()).or_default().push(glob.into());
    }
}

fn repeats_a_run(typed: &Values, project: &Values) -> bool {
    let out = typed.get("out").or(project.get("out")).and_then(|values| values.first());
    let out = out.map_or_else(|| Path::new(REPORTS).join(LATEST), PathBuf::from);
    typed.contains_key("rerun-failed") || typed.contains_key("resume") && out.join(JOURNAL_FILE).exists()
}

fn to_words(mut values: Values) -> Vec<OsString> {
    let paths = values.shift_remove(PATHS).unwrap_or_default();
    let mut words = Vec::new();
    for (key, values) in values {
        if values.is_empty() {
            words.push(format!("--{key}").into());
        }
        words.extend(values.into_iter().map(|value| OsString::from_iter([format!("--{key}=").into(), value])));
    }
    words.into_iter().chain(["--".into()]).chain(paths).collect()
}
