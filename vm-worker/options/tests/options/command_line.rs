//! Properties, arguments, actions and refusals.

use std::fs;
use std::path::PathBuf;

use vm_options::log::{Level, TagSet};
use vm_options::{Action, Main, Options};

use crate::oracle::{Variables, own_flags, parse, parse_with, run};

/// What `Started.java` prints.
fn as_started(options: &Options) -> String {
    let Action::Run { arguments, .. } = &options.action else { panic!("{:?}", options.action) };
    let mut properties = options.properties.clone();
    properties.retain(|(name, _)| !name.starts_with("jdk.boot") && !name.starts_with("jdk.internal"));
    properties.sort();
    let classes = ["Started", "java/lang/String", "java/util/concurrent/Future", "java/util/List"];
    let asserts = classes.map(|class| options.assertions.enabled_for(class, class.contains('/')));
    (properties.iter().map(|(name, value)| format!("{name}={value}\n")))
        .chain(options.vm_arguments.iter().map(|option| format!("vm {option}\n")))
        .chain(arguments.iter().map(|argument| format!("main {argument}\n")))
        .chain(asserts.map(|enabled| format!("assert {enabled}\n")))
        .chain(options.notices.iter().map(|notice| format!("{notice}\n")))
        .collect()
}

#[test]
fn a_program_sees_what_it_sees_on_hotspot() {
    const EXPORT: &str = "--add-exports java.base/jdk.internal.misc=ALL-UNNAMED";
    const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/java/Started.java");
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path().to_str().unwrap();
    for (tool, line) in [
        ("javac", format!("-Xlint:all -Werror {EXPORT} -d {at}/classes {SOURCE}")),
        ("jar", format!("--create --file {at}/a.jar --main-class Started -C {at}/classes .")),
    ] {
        assert_eq!(run(tool, &line, &[]), (true, String::new()));
    }
    let argument_file = r#"# a comment
        -Dmy.a="two words" '-Dmy.b=it"s' -Dmy.c=back\slash "-Dmy.d=tab\t\\ \q" # another
        "-Dmy.e=joined \
             up" "-Dmy.f=open
        -Dmy.g="a#b" Started "" last"#;
    for (name, text) in [
        ("arguments", argument_file.replace('\n', "\r\n").as_str()),
        ("path", &format!("{at}/classes")),
        ("options", "-Dmy.a='from a file'\n-Xbatch"),
        ("settings", "# flags\n+UseSerialGC\nTieredStopAtLevel=1\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }

    let classes = format!("{at}/classes");
    let plain: Variables = &[("CLASSPATH", &classes)];
    let with_options: Variables = &[
        plain[0],
        ("JAVA_TOOL_OPTIONS", "-Dmy.a=tool -Dmy.b='t o' -Dmy.c=tool"),
        ("JDK_JAVA_OPTIONS", "-Dmy.a=jdk --add-modules java.sql"),
        ("_JAVA_OPTIONS", "-Dmy.c=last"),
    ];
    let _turn = own_flags();
    for (line, variables) in [
        ("Started -version @path -Dmy.a", plain),
        ("-Dmy.c=line Started", with_options),
        ("-cp nowhere --class-path=x:$/*:$/classes/* -Dmy.a=1=2 -Dmy.b -Dmy.c=1 -Dmy.c=2 Started", plain),
        ("-cp x -Djava.class.path=$/classes -server -mx64m -ss2m -Xshare:auto Started", &[]),
        ("-cp ignored -jar $/a.jar one two", plain),
        ("-jar -Dmy.a=between $/a.jar -two", &[]),
        ("-cp @$/path @$/arguments @$/path", &[]),
        ("-XX:VMOptionsFile=$/options -XX:Flags=$/settings -XX:MaxDirectMemorySize=1m Started", plain),
        ("-ea -XX:AutoBoxCacheMax=1k Started", plain),
        ("-esa -da:java.util... -ea:java.util.concurrent... -ea:... Started", plain),
        ("-ea -da:Started -ea:java... -da:java.util.List -da:java.lang.String -ea:java.lang.String Started", plain),
        (
            "-p $/none --upgrade-module-path=$/none --add-modules java.sql --add-modules=java.xml --limit-modules java.se \
             --add-reads java.sql=java.naming --add-opens java.base/java.lang=ALL-UNNAMED --patch-module java.sql=a:b \
             --enable-native-access ALL-UNNAMED --enable-preview -Xbootclasspath/a:c Started",
            plain,
        ),
        (&format!("{SOURCE} one"), &[]),
    ] {
        let line = format!("{EXPORT} {}", line.replace('$', at));
        assert_eq!(as_started(&parse_with(&line, variables).unwrap()), run("java", &line, variables).1, "{line}");
    }
}

#[test]
fn refusals_are_worded_as_hotspots() {
    let _turn = own_flags();
    let lines = "-XX:+Absent; -XX:Absent=3; -XX:+WhiteBoxAPI -XX:+UnlockDiagnosticVMOptions; \
        -XX:+IgnoreUnrecognizedVMOptions -XX:CodeCacheSegmentSize=64; -XX:TieredStopAtLevel=9; -XX:TieredStopAtLevel=x; \
        -XX:TieredStopAtLevel=; -XX:+TieredStopAtLevel; -XX:TieredCompilation; -XX:TieredCompilation=true; \
        -XX:NewSize=-1; -XX:NewSize=99999999999t; -XX:CompileThresholdScaling=-1; -Xmx1q; -Xmx0; -Xmx1k; -Xmsx; \
        -Xmn; -Xss1x; -Xss1k; -Xms2g -Xmx1g; -Xabsent; -absent; -XX:+UseG1GC -XX:+UseSerialGC; \
        -XX:ReservedCodeCacheSize=3g; -XX:ReservedCodeCacheSize=1m; -Xbootclasspath/p:a; --patch-module=java.sql; \
        --patch-module=java.base=a --patch-module=java.base=b; -cp; -p; -m; -d; --source; --add-opens; --add-modules=; \
        -XX:+IgnoreUnrecognizedVMOptions -XX:-IgnoreUnrecognizedVMOptions -XX:+Absent";
    let in_variable =
        ["-jar a.jar", "Main", "-version", "-Da='open"].map(|text| ("", Some(("JDK_JAVA_OPTIONS", text))));
    for (line, variable) in lines.split(';').map(|line| (line, None)).chain(in_variable) {
        let line = format!("{line} -version");
        let ours = parse_with(&line, variable.as_slice()).expect_err(&line).to_string();
        let (succeeded, theirs) = run("java", &line, variable.as_slice());
        assert!(!succeeded && ours.lines().all(|ours| theirs.contains(ours)), "{line}\n{ours}\nHotSpot: {theirs}");
    }
}

#[test]
fn our_own_refusals_name_the_cause() {
    let _turn = own_flags();
    for (line, cause) in [
        ("-XX:Collector=Mark", "GenImmix, StickyImmix, Immix, SemiSpace"),
        ("-XX:Collector=SemiSpace -XX:+UseG1GC", "Multiple garbage collectors"),
        ("-XX:+TieredCompilatoin", "Did you mean '(+/-)TieredCompilation'?"),
        ("-XX:ProfiledCodeHeapSize=1g", "Invalid code heap sizes"),
        ("-XX:MaxRAMPercentage=100.5", "outside the allowed range"),
        ("@/absent", "`/absent': No such file"),
        ("-XX:Flags=/absent", "/absent: No such file"),
        ("-XX:VMOptionsFile=/absent", "'/absent': No such file"),
        ("--source 17 -jar a.jar", "not allowed with --source"),
        ("-jar", "-jar requires jar file"),
    ] {
        let error = parse(line).expect_err(line).to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
}

#[test]
fn each_action_is_recognized() {
    let _turn = own_flags();
    let running = |main| Action::Run { main, arguments: vec!["-x".into()] };
    for (line, action) in [
        ("-Xint", Action::Usage),
        ("-version -absent Main", Action::Version),
        ("--help", Action::Help),
        ("--list-modules Main", Action::ListModules),
        ("-d java.sql", Action::DescribeModule("java.sql".into())),
        ("--validate-modules", Action::ValidateModules),
        ("--dry-run Main -x", Action::DryRun(Main::Class("Main".into()))),
        ("--module=app/a.Main -x", running(Main::Module("app/a.Main".into()))),
        ("Absent.java -x", running(Main::Class("Absent.java".into()))),
        ("tests/java/Started.java -x", running(Main::Source("tests/java/Started.java".into()))),
        ("--source 17 script -x", running(Main::Source("script".into()))),
        ("@@at -x", running(Main::Class("@at".into()))),
        ("--disable-@files @at -x", running(Main::Class("@at".into()))),
        ("-Xabsent -XX:+Absent -XX:+IgnoreUnrecognizedVMOptions Main -x", running(Main::Class("Main".into()))),
    ] {
        assert_eq!(parse(line).unwrap().action, action, "{line}");
    }
}

#[test]
fn the_runtime_gets_its_own_settings() {
    let _turn = own_flags();
    let line = "--show-version -XshowSettings:vm -Xbootclasspath/a:a:b -Xbootclasspath/a:c --patch-module java.base=d:e \
                --enable-preview -Xlog:class+load,gc*=info -Djdk.module.path=x -m app/a.Main";
    let options = parse(line).unwrap();
    assert!(options.show_version && options.print_to_stdout && options.enable_preview);
    assert_eq!([TagSet::ClassLoad, TagSet::GcHeap].map(|tags| options.log.level_on_stdout(tags)), [Level::Info; 2]);
    assert_eq!(options.show_settings.as_deref(), Some("-XshowSettings:vm"));
    assert_eq!(options.boot_class_path, ["a", "b", "c"].map(PathBuf::from));
    assert_eq!(options.patched_modules, [("java.base".into(), vec!["d".into(), "e".into()])]);
    assert_eq!((options.property("jdk.module.main"), options.property("jdk.module.path")), (Some("app"), None));
    assert!(matches!(&options.notices[..], [warning] if warning.contains("jdk.module.path")));
}

#[test]
fn an_argument_file_may_start_with_a_byte_order_mark() {
    let _turn = own_flags();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "\u{feff}-Dgrüße=日本\r\n").unwrap();
    assert_eq!(parse(&format!("@{}", file.path().display())).unwrap().property("grüße"), Some("日本"));
}
