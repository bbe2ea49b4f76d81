//! Our verdict on a class file and HotSpot's, in one form: `Accepted`, or the error's simple name and its message.

use std::collections::HashMap;
use std::fs;
use std::sync::LazyLock;

use vm_classfile::flow::FrameKinds;
use vm_classfile::{ClassFile, FormatError, Hierarchy, MemberRef, MethodInfo, Name, ParseOptions, VerifyFailure};
use vm_classfile::{subroutines, verify};

use crate::jdk;

/// The newest version of class files that HotSpot 17, the oracle, reads.
const ORACLE_MAJOR: u16 = 61;

pub static LIBRARY: LazyLock<HashMap<&str, ClassFile>> =
    LazyLock::new(|| jdk::JAVA_BASE.iter().map(|(name, bytes)| (name.as_str(), jdk::parse(bytes))).collect());

/// The classes of java.base, and the one being verified. Its error is the name of a missing class.
pub struct Loader<'a> {
    this: &'a ClassFile,
}

impl<'a> Loader<'a> {
    pub fn new(this: &'a ClassFile) -> Self {
        Loader { this }
    }

    /// The class and its superclasses.
    fn lineage(&self, name: &str) -> Result<Vec<&'a ClassFile>, String> {
        let find = |name: &str| LIBRARY.get(name).ok_or_else(|| name.to_owned());
        let mut lineage = vec![if self.this.name == name { self.this } else { find(name)? }];
        while let Some(name) = &lineage[lineage.len() - 1].super_name {
            lineage.push(find(name)?);
        }
        Ok(lineage)
    }
}

impl Hierarchy for Loader<'_> {
    type Error = String;

    fn is_interface(&mut self, class: &str) -> Result<bool, String> {
        Ok(self.lineage(class)?[0].flags.is_interface())
    }

    fn superclasses(&mut self, class: &str) -> Result<Vec<Name>, String> {
        Ok(self.lineage(class)?[1..].iter().map(|class| class.name.clone()).collect())
    }

    /// A library class may extend a namesake of the class being verified, which is another class.
    fn is_subclass(&mut self, class: &str, ancestor: &str) -> Result<bool, String> {
        let ancestor = self.lineage(ancestor)?[0];
        Ok(self.lineage(class)?.into_iter().any(|class| std::ptr::eq(class, ancestor)))
    }

    fn is_protected_elsewhere(&mut self, member: MemberRef) -> Result<bool, String> {
        let package = |class: &'_ ClassFile| class.name.rsplit_once('/').map(|(package, _)| package.to_owned());
        let found = self.lineage(member.class_name)?.into_iter().find_map(|class| {
            let fields = class.fields.iter().map(|it| (&it.name, &it.descriptor, it.flags));
            let mut members = fields.chain(class.methods.iter().map(|it| (&it.name, &it.descriptor, it.flags)));
            let (.., flags) = members.find(|it| (it.0, it.1) == (member.name, member.descriptor))?;
            Some(flags.is_protected() && package(class) != package(self.this))
        });
        Ok(found == Some(true))
    }
}

/// Also checks what the VM relies on: that the frames of whatever passes can be analysed.
pub fn ours(bytes: &[u8]) -> String {
    let class = match ClassFile::parse(bytes, ParseOptions { latest_major: ORACLE_MAJOR, ..ParseOptions::default() }) {
        Ok(class) => class,
        Err(FormatError::Malformed(message)) => return format!("ClassFormatError {message}"),
        Err(FormatError::UnsupportedVersion(message)) => return format!("UnsupportedClassVersionError {message}"),
        Err(FormatError::NotAClass(message)) => return format!("NoClassDefFoundError {message}"),
    };
    match verify(&class.view(), &mut Loader::new(&class)) {
        Err(VerifyFailure::Rejected(message)) => return format!("VerifyError {message}"),
        Err(VerifyFailure::Malformed(message)) => return format!("ClassFormatError {message}"),
        Err(VerifyFailure::Hierarchy(name)) => return format!("NoClassDefFoundError {name}"),
        Ok(()) => {}
    }
    for (method, code) in class.methods.iter().filter_map(|method| Some((method, method.code.as_ref()?))) {
        let inlined = subroutines::inline(code).unwrap().map(|code| MethodInfo { code: Some(code), ..method.clone() });
        FrameKinds::analyze(inlined.as_ref().unwrap_or(method), &class.pool).unwrap();
    }
    "Accepted".into()
}

/// The results of the static `methods` follow `Accepted`.
pub fn hotspots(classes: &[Vec<u8>], methods: &[&str]) -> Vec<String> {
    let folder = jdk::compile(&["Verdicts.java"]);
    let framed = classes.iter().map(|bytes| [&(bytes.len() as u32).to_be_bytes(), &bytes[..]].concat());
    fs::write(folder.path().join("classes"), framed.collect::<Vec<_>>().concat()).unwrap();
    let mut java = jdk::tool("java");
    java.current_dir(folder.path()).args(["-XX:TieredStopAtLevel=1", "-cp", ".", "Verdicts"]);
    let output = jdk::output(java.args(methods));
    assert_eq!(output.lines().count(), classes.len());
    output.lines().map(str::to_owned).collect()
}

pub fn outcome(verdict: &str) -> &str {
    verdict.split(' ').next().unwrap()
}
