//! Gathers the VM's options from every source and applies them in order, so that the last one wins.

use crate::error::{OptionError, Result};
use crate::flags::{self, Flag, Mode, Origin, Setting, Value};
use crate::{Action, Environment, Options, agents, class_path, modules, words};

/// Options that change nothing here, by prefix.
const WITHOUT_EFFECT: [&str; 5] = ["-Xshare:", "-Xdebug", "-Xnoagent", "-verbose:jni", "-verbose:module"];

pub fn apply(command_line: Vec<String>, environment: Environment, options: &mut Options) -> Result<()> {
    let before = from_variable("JAVA_TOOL_OPTIONS", environment, options)?;
    let after = from_variable("_JAVA_OPTIONS", environment, options)?;
    let mut all = Vec::new();
    for (group, origin) in
        [(before, Origin::Environment), (command_line, Origin::CommandLine), (after, Origin::Environment)]
    {
        for option in group {
            all.extend(expand_options_file(option)?.into_iter().map(|option| (option, origin)));
        }
    }

    // These two hold wherever they stand.
    let last =
        |prefix: &str, suffix: &str| all.iter().rev().find_map(|it| it.0.strip_prefix(prefix)?.strip_suffix(suffix));
    let ignores_unknown = last("-XX:", "IgnoreUnrecognizedVMOptions") == Some("+");
    let settings_file = last("-XX:Flags=", "");

    let mut applier = Applier { options, origin: Origin::ConfigFile, ignores_unknown };
    if let Some(file) = settings_file {
        let text = words::read(file).map_err(|cause| error(format!("Could not open settings file {file}: {cause}")))?;
        for setting in words::split_argument_file(&text) {
            applier.set_flag(&setting)?;
            applier.options.vm_arguments.push(setting);
        }
    }
    for (option, origin) in all {
        applier.origin = origin;
        applier.apply(&option)?;
        if !["-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher"].iter().any(|it| option.starts_with(it)) {
            applier.options.vm_arguments.push(option);
        }
    }
    Ok(())
}

fn error(message: String) -> OptionError {
    OptionError::Vm(message)
}

fn from_variable(name: &str, environment: Environment, options: &mut Options) -> Result<Vec<String>> {
    let Some(text) = environment(name).filter(|text| !text.is_empty()) else { return Ok(Vec::new()) };
    options.notices.push(format!("Picked up {name}: {text}"));
    words::split_quoted(&text).ok_or_else(|| error(format!("Unmatched quote in {name}")))
}

fn expand_options_file(option: String) -> Result<Vec<String>> {
    const OPTION: &str = "-XX:VMOptionsFile=";
    let Some(file) = option.strip_prefix(OPTION) else { return Ok(vec![option]) };
    let text = words::read(file).map_err(|cause| error(format!("Could not open options file '{file}': {cause}")))?;
    let options = words::split_quoted(&text).ok_or_else(|| error(format!("Unmatched quote in {file}")))?;
    if options.iter().any(|option| option.starts_with(OPTION)) {
        return Err(error(format!("The VM options file '{file}' may not refer to a VM options file.")));
    }
    Ok(options)
}

struct Applier<'a> {
    options: &'a mut Options,
    origin: Origin,
    ignores_unknown: bool,
}

impl Applier<'_> {
    fn apply(&mut self, option: &str) -> Result<()> {
        let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| option.starts_with(prefix));
        match option {
            "-Xint" => Mode::Interpreted.select(self.origin),
            "-Xmixed" => Mode::Mixed.select(self.origin),
            "-Xcomp" => Mode::Compiled.select(self.origin),
            "-Xbatch" => self.set_flag("-BackgroundCompilation")?,
            "-Xcheck:jni" => self.set_flag("+CheckJNICalls")?,
            "-Xrs" => self.set_flag("+ReduceSignalUsage")?,
            "-Xnoclassgc" => self.set_flag("-ClassUnloading")?,
            "-verbose:gc" => self.log("gc")?,
            "-verbose" | "-verbose:class" => self.log("class+load,class+unload")?,
            "-Xlog" => self.log("all")?,
            "-Xlog:help" => self.options.action = Action::LogHelp,
            // Lines are written as they come, which is one of the orders that this allows.
            "-Xlog:async" | "-Xlog:async:drop" | "-Xlog:async:stall" => self.options.without_effect.push(option.into()),
            "--enable-preview" => self.options.enable_preview = true,
            _ if let Some(value) = option.strip_prefix("--finalization=") => {
                self.options.disables_finalization =
                    self.choice(option, value, &["enabled", "disabled"], 18)? == "disabled";
            }
            _ if let Some(value) = option.strip_prefix("--sun-misc-unsafe-memory-access=") => {
                let value = self.choice(option, value, &["allow", "warn", "debug", "deny"], 23)?;
                self.options.set_property("sun.misc.unsafe.memory.access", value);
            }
            _ if let Some(value) = option.strip_prefix("--illegal-native-access=") => {
                let value = self.choice(option, value, &["allow", "warn", "deny"], 24)?;
                self.options.set_property("jdk.module.illegal.native.access", value);
            }
            "-Xverify" | "-Xverify:all" | "-Xverify:remote" | "-Xverify:none" => {
                let is_all = matches!(option, "-Xverify" | "-Xverify:all");
                flags::BYTECODE_VERIFICATION_LOCAL.set_from(is_all, self.origin);
                flags::BYTECODE_VERIFICATION_REMOTE.set_from(option != "-Xverify:none", self.origin);
            }
            _ if let Some(property) = option.strip_prefix("-D") => self.define(property),
            _ if option.starts_with("-XX:Flags=") => {}
            _ if let Some(setting) = option.strip_prefix("-XX:") => self.set_flag(setting)?,
            _ if option.starts_with("-Xmx") => self.set_size(option, "maximum heap", &[&flags::MAX_HEAP_SIZE])?,
            _ if option.starts_with("-Xms") => self.set_size(option, "initial heap", &[&flags::INITIAL_HEAP_SIZE])?,
            _ if option.starts_with("-Xmn") => {
                self.set_size(option, "initial young generation", &[&flags::NEW_SIZE, &flags::MAX_NEW_SIZE])?;
            }
            _ if let Some(size) = option.strip_prefix("-Xss") => self.set_stack_size(size)?,
            _ if let Some(path) = option.strip_prefix("-Xbootclasspath/a:") => {
                self.options.boot_class_path.extend(class_path::split(path));
            }
            _ if option.starts_with("-Xbootclasspath") => {
                return Err(error(format!(
                    "{} is no longer a supported option.",
                    option.split(':').next().unwrap_or(option)
                )));
            }
            _ if let Some(text) = option.strip_prefix("-Xlog:") => self.log(text)?,
            _ if let Some(file) = option.strip_prefix("-Xloggc:") => self.options.gc_log_file = Some(file.into()),
            _ if option.starts_with("--illegal-access=") => {
                self.options.warn(format_args!("Ignoring option {option}; support was removed in 17.0"));
            }
            _ if agents::apply(option, self.options)? => {}
            _ if self.options.assertions.apply(option) || modules::apply(option, self.options)? => {}
            _ if starts_with_any(&WITHOUT_EFFECT) || self.ignores_unknown => {
                self.options.without_effect.push(option.to_owned())
            }
            _ => return Err(error(format!("Unrecognized option: {option}"))),
        }
        Ok(())
    }

    /// Checks the value of an option that came with this release of Java.
    fn choice<'v>(&mut self, option: &str, value: &'v str, choices: &[&str], release: u16) -> Result<&'v str> {
        if !choices.contains(&value) {
            return Err(error(format!("Invalid value in {option}: it must be one of {}", choices.join(", "))));
        }
        self.options.newer_options.push((option.to_owned(), release));
        Ok(value)
    }

    fn define(&mut self, property: &str) {
        let (name, value) = property.split_once('=').unwrap_or((property, ""));
        if modules::is_reserved(name) {
            self.options.warn(format_args!("Ignoring system property {name}, which only a module option may set"));
        } else {
            self.options.set_property(name, value);
        }
    }

    fn set_flag(&mut self, text: &str) -> Result<()> {
        let setting = Setting::parse(text);
        let flag = flags::find(setting.name);
        if !flag.is_some_and(flags::AnyFlag::is_implemented) {
            self.options.without_effect.push(format!("-XX:{text}"));
        }
        match flag {
            Some(flag) => setting.apply(flag, self.origin).map_err(error),
            None if self.ignores_unknown => Ok(()),
            None => Err(error(setting.unrecognized())),
        }
    }

    fn set_size(&self, option: &str, what: &str, targets: &[&Flag<i64>]) -> Result<()> {
        let size = flags::parse_size(&option["-Xmx".len()..]).filter(|&size| size > 0 || option.starts_with("-Xms"));
        let size = size.ok_or_else(|| error(format!("Invalid {what} size: {option}")))?;
        targets.iter().for_each(|flag| flag.set_from(size, self.origin));
        Ok(())
    }

    fn set_stack_size(&self, size: &str) -> Result<()> {
        let kilobytes = flags::parse_size(size).map(|bytes| Value::Integer(bytes.saturating_add(1023) / 1024));
        let set = kilobytes.and_then(|kilobytes| flags::THREAD_STACK_SIZE.erased().set(kilobytes, self.origin).ok());
        set.ok_or_else(|| error(format!("Invalid thread stack size: -Xss{size}")))
    }

    fn log(&mut self, text: &str) -> Result<()> {
        let applied = self.options.log.apply_option(text);
        for warning in applied.map_err(|cause| error(format!("{cause}\nInvalid -Xlog option '-Xlog:{text}'")))? {
            self.options.warn(warning);
        }
        Ok(())
    }
}
