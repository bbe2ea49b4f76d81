//! What programs may use of one JDK: its release, and the methods that it marks as intrinsics.
//!
//! A public static one over plain values becomes a rule as it is. The others are reached by the rules of
//! `grammar/java/intrinsics.txt`, which also names those whose results are open.

use std::sync::Arc;

use crate::grammar::{Language, Needs, Rule, Treatment};

/// The sort and the cast of a value in a loop that can be vectorized.
type Lane = (&'static str, &'static str);

/// Each Java type with its sort.
const TYPES: [(&str, &str, Option<Lane>); 11] = [
    ("int", "int", Some(("vint", ""))),
    ("long", "long", Some(("vlong", ""))),
    ("float", "float", Some(("vfloat", ""))),
    ("double", "double", Some(("vdouble", ""))),
    ("short", "short", Some(("vint", "(short) "))),
    ("char", "char", Some(("vint", "(char) "))),
    ("byte", "byte", Some(("vint", "(byte) "))),
    ("boolean", "bool", None),
    ("byte[]", "bytes", None),
    ("char[]", "chars", None),
    ("java.lang.String", "string", None),
];

const WEIGHT: f64 = 0.5;
const WEIGHT_IN_KERNELS: f64 = 1.0;

#[derive(Debug)]
pub struct Library {
    pub(crate) release: u32,
    pub(crate) rules: Vec<Arc<Rule>>,
    called: Vec<String>,
    unreached: Vec<String>,
}

impl Library {
    /// Each of `intrinsics` is `callable|internal RESULT CLASS.METHOD PARAMETER...`, with Java's names of types. One is
    /// callable if it is public and static, in a package that is exported.
    pub fn new(release: u32, intrinsics: &[String]) -> Library {
        let mut library = Library { release, rules: Vec::new(), called: Vec::new(), unreached: Vec::new() };
        for line in intrinsics {
            let [access, result, name, ref parameters @ ..] = Vec::from_iter(line.split(' '))[..] else { continue };
            let treatment = treatment_of(name);
            let is_wanted = access == "callable" && matches!(treatment, None | Some(Treatment::Partial));
            if is_wanted && library.add_rules(result, name, parameters, treatment.is_some()).is_some() {
                library.called.push(line.clone());
            } else if treatment.is_none() && !library.unreached.iter().any(|known| known == name) {
                library.unreached.push(name.to_owned());
            }
        }
        library
    }

    pub fn release(&self) -> u32 {
        self.release
    }

    /// The lines that became rules. They alone make a library that gives the same programs.
    pub fn called(&self) -> &[String] {
        &self.called
    }

    /// The intrinsics that no rule is known to lead to, though their results may be fixed.
    pub fn unreached(&self) -> &[String] {
        &self.unreached
    }

    /// None if a type has no sort.
    fn add_rules(&mut self, result: &str, name: &str, parameters: &[&str], is_partial: bool) -> Option<()> {
        let row = |java: &str| TYPES.iter().find(|(name, ..)| *name == java);
        let (_, sort, lane) = row(result)?;
        let rows = parameters.iter().map(|java| row(java)).collect::<Option<Vec<_>>>()?;
        let name = name.strip_prefix("java.lang.").filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(name);
        let mut operands: Vec<_> = rows.iter().map(|(_, sort, _)| format!("${sort}")).collect();
        if is_partial {
            *operands.last_mut()? = format!("({}) $tame", parameters.last()?);
        }
        self.add(sort, &format!("{name}({})", operands.join(", ")), WEIGHT, "intrinsics");

        let lanes = rows.iter().map(|(.., lane)| lane.map(|(sort, cast)| format!("{cast}${sort}")));
        if let (Some((sort, cast)), Some(operands), false) = (lane, lanes.collect::<Option<Vec<_>>>(), is_partial) {
            let widening = if cast.is_empty() { "" } else { "(int) " };
            self.add(sort, &format!("{widening}{name}({})", operands.join(", ")), WEIGHT_IN_KERNELS, "kernels");
        }
        Some(())
    }

    fn add(&mut self, sort: &str, text: &str, weight: f64, feature: &str) {
        let rule = Language::Java.grammar().rule(sort, text);
        let mut needs: Needs = rule.sort.facts().needs.clone();
        needs.features.push(feature.to_owned());
        self.rules.push(Arc::new(Rule { weight, cost: 2, needs, ..rule }));
    }
}

/// A pattern is the end of a method's whole name, from a dot on. It may end in `*`, or start with it.
fn treatment_of(name: &str) -> Option<Treatment> {
    let matches = |pattern: &str| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => name.ends_with(end),
        (_, Some(start)) => name.contains(&format!(".{start}")),
        _ => name.ends_with(&format!(".{pattern}")),
    };
    let treated = Language::Java.grammar().intrinsics.iter().find(|(pattern, _)| matches(pattern));
    treated.map(|&(_, treatment)| treatment)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Program;

    #[test]
    fn a_new_intrinsic_is_called_unless_its_result_is_open_or_it_is_out_of_reach() {
        let lines = [
            "callable int java.lang.Integer.novel int long",
            "callable double java.lang.Math.sin double",
            "internal int java.lang.Integer.hidden int",
            "internal int jdk.internal.util.ArraysSupport.vectorizedHashCode java.lang.Object int int int int",
        ];
        let library = Library::new(25, &lines.map(str::to_owned));
        assert_eq!(library.called(), &lines[..1]);
        assert_eq!(library.unreached(), ["java.lang.Integer.hidden"]);
        assert!((0..300).any(|seed| Program::generate(seed, &library).source().contains("Integer.novel(")));
    }
}
