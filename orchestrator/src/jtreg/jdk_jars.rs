//! The jars that a test takes from the JDK, which are known only once the test is in a cell.

use super::TagError;
use crate::catalog::Test;
use crate::catalog::jtreg::JAVA_HOME;
use crate::vm::Vm;
use crate::vm::jdk::MODULAR;

/// The test with its `${java.home}` libraries found, and with the tools that JDK 8 keeps in a jar. None if it needs
/// neither.
pub fn with_jdk_jars(test: &Test, vm: &Vm) -> Result<Option<Test>, TagError> {
    let Some(layout) = &test.jtreg else { return Ok(None) };
    let mut jars = layout.jars.clone();
    for jar in &mut jars {
        if let Ok(relative) = jar.strip_prefix(JAVA_HOME) {
            *jar = vm.jdk.home.join(relative);
            if !jar.is_file() {
                return Err(TagError::NoJarInJdk(jar.clone()));
            }
        }
    }
    if vm.compiler().release() < MODULAR {
        jars.extend(Some(vm.compiler().home.join("lib/tools.jar")).filter(|tools| tools.is_file()));
    }
    if jars == layout.jars {
        return Ok(None);
    }
    let mut test = test.clone();
    test.jtreg.get_or_insert_default().jars = jars;
    Ok(Some(test))
}
