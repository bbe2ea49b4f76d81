//! Reads a request as a new process would read its command line, and works out which template it needs.

use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use fork_protocol::Request;
use vm_options::{Jdk, Options, flags};
use vm_runtime::fork::Resources;

/// How the variables begin that are read once: by the loader, the C library, Rust's, or the search for the JDK.
const STARTUP_VARIABLES: [&str; 12] = [
    "GCONV_PATH=",
    "GLIBC_TUNABLES=",
    "JAVA_HOME=",
    "LANG=",
    "LANGUAGE=",
    "LC_",
    "LD_",
    "LOCPATH=",
    "MALLOC_",
    "PATH=",
    "RUST_",
    "TZ=",
];

pub struct Program {
    pub options: Options,
    pub template_options: Options,
    pub resources: Resources,
    /// Without symbolic links.
    pub directory: String,
    /// Equal for the programs that one template can serve.
    pub key: String,
}

impl Program {
    /// Sets the flags. `None` if the program has to start cold, which is also how a bad option gets its message.
    pub fn read(request: &Request, jdk: &Jdk) -> Option<Program> {
        // Argument files and wildcards are relative to the directory.
        env::set_current_dir(&request.directory).ok()?;
        // From 21 on, the library's start-up warns of a missing one.
        let has_its_temporary_folder =
            |options: &Options| options.property("java.io.tmpdir").is_none_or(|folder| Path::new(folder).is_dir());
        let (options, directory) = (parse(request).filter(has_its_temporary_folder), env::current_dir());
        env::set_current_dir("/").ok()?;
        let (mut options, directory) = (options?, directory.ok()?.into_os_string().into_string().ok()?);
        options.fit(jdk).ok()?;

        let (template_options, template_flags) = (options.for_template()?, vm_options::template_flags());
        let resources = Resources::wanted()?;
        let variables = request.environment.iter();
        let variables: Vec<_> = variables
            .filter(|it| STARTUP_VARIABLES.iter().any(|start| it.as_bytes().starts_with(start.as_bytes())))
            .collect();
        let warm_up = (&request.warm_up_path, &request.warm_up_class);
        let key = format!("{:?}", (&template_options, template_flags, resources.key(), variables, warm_up));
        Some(Program { options, template_options, resources, directory, key })
    }
}

fn parse(request: &Request) -> Option<Options> {
    let variable = |name: &str| {
        let mut entries = request.environment.iter();
        let value = entries.find_map(|entry| entry.as_bytes().strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
        Some(String::from_utf8_lossy(value).into_owned())
    };
    flags::reset();
    Options::parse_in(request.arguments.iter().map(|word| word.to_string_lossy().into_owned()), &variable).ok()
}
