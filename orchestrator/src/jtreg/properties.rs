//! What jtreg tells a test about itself.

/// Each system property that a test gets, and the variable that a shell action gets in its place.
pub const NAMES: [(&str, &str); 22] = [
    ("test.name", "TESTNAME"),
    ("test.file", "TESTFILE"),
    ("test.root", "TESTROOT"),
    ("test.src", "TESTSRC"),
    ("test.src.path", "TESTSRCPATH"),
    ("test.classes", "TESTCLASSES"),
    ("test.class.path", "TESTCLASSPATH"),
    ("test.jdk", "TESTJAVA"),
    ("compile.jdk", "COMPILEJAVA"),
    ("test.vm.opts", "TESTVMOPTS"),
    ("test.tool.vm.opts", "TESTTOOLVMOPTS"),
    ("test.java.opts", "TESTJAVAOPTS"),
    ("test.compiler.opts", "TESTJAVACOPTS"),
    ("test.timeout.factor", "TESTTIMEOUTFACTOR"),
    ("test.modules", "TESTMODULES"),
    ("test.nativepath", "TESTNATIVEPATH"),
    ("test.module.path", "TESTMODULEPATH"),
    ("test.patch.path", "TESTPATCHPATH"),
    ("test.enable.preview", "TESTENABLEPREVIEW"),
    ("test.main.class", "TESTMAINCLASS"),
    ("test.query", "TESTQUERY"),
    ("test.thread.factory", "TESTTHREADFACTORY"),
];

/// The names that `${…}` can use besides those of `@requires`.
pub fn properties() -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().map(|(property, _)| property)
}
