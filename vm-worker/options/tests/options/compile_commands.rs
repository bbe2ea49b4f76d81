//! Compile commands: their echo, and the methods that they match.

use vm_options::{CompileCommands, Directives};

use crate::oracle::{own_flags, parse, run};

#[test]
fn the_echo_is_hotspots() {
    let commands = "exclude,a.b.C::m(I)V dontinline,a/b/C.m* compileonly,*::<init> inline,*C*.*,false BREAK,a,b \
        inline,a/B.m,(Ljava/lang/String;) option,a.B::c,PrintInlining,Vectorize MaxNodeLimit,a::c,90000 \
        option,a.B::c,double,CompileThresholdScaling,0.5 absent,a::b exclude,a/b::c exclude,a exclude,a.b.c \
        exclude,a.b(*) exclude,a.<b> quiet exclude,unseen.m";
    let options: String = commands.split_whitespace().map(|command| format!("-XX:CompileCommand={command} ")).collect();
    let _turn = own_flags();
    for line in [&options, "-XX:CompileOnly=a/E.x,a/b/D", "-XX:CompileOnly=a.b.C::m -XX:CompileOnly=::n"] {
        let without_usage = |text: &str| {
            let lines = text.lines().filter(|it| ["CompileCommand", "Error", "Line"].iter().any(|s| it.starts_with(s)));
            lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>()
        };
        let (_, theirs) = run("java", &format!("{line} -version"), &[]);
        let ours = parse(line).unwrap().compile_commands.echo().join("\n");
        assert_eq!(without_usage(&ours), without_usage(&theirs));
    }
}

fn directives(lines: &str) -> Directives {
    let mut commands = CompileCommands::default();
    commands.add_lines(lines);
    assert!(!commands.echo().concat().contains("Error"), "{lines}");
    commands.for_method("a/b/Outer$Inner", "run", "(IJ)V")
}

#[test]
fn patterns_match_by_class_name_and_descriptor() {
    for pattern in ["*.*", "a.b.Outer$Inner::run", "a/b/*.r*", "*Inner::*n", "*Outer*.*u*", "*.run(I", "* run (IJ)V"] {
        assert!(directives(&format!("print {pattern}")).print, "{pattern}");
    }
    for pattern in ["a.b.Outer::*", "Outer*.*", "*Outer.*", "*.ru", "*.run(J", "*::run()V"] {
        assert!(!directives(&format!("print {pattern}")).print, "{pattern}");
    }
}

#[test]
fn commands_combine() {
    for (lines, excluded, inline) in [
        ("# nothing\r\n\r\nlog,*.*", false, None),
        ("compileonly,other.*", true, None),
        ("compileonly,*.run\ncompileonly,other.*\ninline,*.*", false, Some(true)),
        ("compileonly,*.*\nexclude,*.run", true, Some(false)),
        ("dontinline,*.run\ninline,*.*", false, Some(false)),
        ("exclude,*.*\nexclude,*.run,false", false, None),
    ] {
        assert_eq!(directives(lines), Directives { excluded, inline, ..Directives::default() }, "{lines}");
    }
}

#[test]
fn commands_come_from_a_file_too() {
    let _turn = own_flags();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "exclude A m\n").unwrap();
    let options = parse(&format!("-XX:CompileCommandFile={}", file.path().display())).unwrap();
    assert!(options.compile_commands.for_method("A", "m", "()V").excluded);
    assert!(parse("-XX:CompileCommandFile=/absent").unwrap().notices[0].contains("/absent"));
}
