//! Writes a `JT_HOME`: a folder that a build takes for jtreg's, and whose `bin/jtreg` and `lib/jtreg.jar` start us.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::build::BuildError;
use crate::cli::error::CommandError;
use crate::error::{IoContext, Result};
use crate::files::temporary_folder;
use crate::jtreg::Options;
use crate::process::{shell_word, text};
use crate::vm::Jdk;

const LAUNCHER: &str = "stressctl.JtregLauncher";

/// `jdk` compiles the jar's one class, for Java 8, so any JDK can run it.
pub fn write(home: &Path, options: &Options, jdk: &Jdk) -> Result<()> {
    if home.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(CommandError::HomeNotEmpty(home.to_owned()).into());
    }
    let classes = temporary_folder("launcher")?;
    let source = crate::build::sources_of("launcher")?.join(LAUNCHER.replace('.', "/") + ".java");
    run(Command::new(jdk.tool("javac")).args(["-source", "8", "-target", "8", "-d"]).arg(classes.path()).arg(source))?;

    let (bin, lib) = (home.join("bin"), home.join("lib"));
    for folder in [&bin, &lib] {
        std::fs::create_dir_all(folder).cannot("create", folder)?;
    }
    let mut jar = Command::new(jdk.tool("jar"));
    run(jar.arg("cfe").arg(lib.join("jtreg.jar")).args([LAUNCHER, "-C"]).arg(classes.path()).arg("."))?;
    copy_jars(options.lib(), &lib)?;

    let program = std::env::current_exe().cannot_do("find this program")?;
    let version = options.jtreg_version.iter().map(|version| format!(" --jtreg-version={version}"));
    let script = format!(
        "#!/bin/sh\nexec {} jtreg --jtreg-lib=\"$(dirname \"$(readlink -f \"$0\")\")/../lib\"{} \"$@\"\n",
        shell_word(&text(program)),
        version.collect::<String>(),
    );
    let file = bin.join("jtreg");
    std::fs::write(&file, script).cannot("write", &file)?;
    std::fs::set_permissions(&file, Permissions::from_mode(0o755)).cannot("write", &file)
}

/// TestNG, JUnit and AsmTools. Without them, only the tests that need them are errors.
fn copy_jars(from: &Path, to: &Path) -> Result<()> {
    let Ok(entries) = from.read_dir() else {
        super::super::warn(&format!("{} is missing, so the home lacks TestNG, JUnit and AsmTools", from.display()));
        return Ok(());
    };
    for entry in entries {
        let entry = entry.cannot("read", from)?;
        if entry.path().extension().is_some_and(|end| end == "jar") && entry.file_name() != "jtreg.jar" {
            std::fs::copy(entry.path(), to.join(entry.file_name())).cannot("copy", &entry.path())?;
        }
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.env("LC_ALL", "C.UTF-8").output().cannot("start", command.get_program().as_ref())?;
    if output.status.success() {
        return Ok(());
    }
    Err(BuildError::of_tool(command.get_program(), &output.stderr).into())
}
