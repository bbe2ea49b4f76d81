//! Which classes run their `assert` statements (JLS 14.10).

/// The lists are what `java.lang.AssertionStatusDirectives` holds: dotted names, where a later entry wins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assertions {
    pub classes: Vec<(String, bool)>,
    /// The unnamed package is the empty string.
    pub packages: Vec<(String, bool)>,
    pub user_default: bool,
    /// For the boot loader's classes.
    pub system_default: bool,
}

impl Assertions {
    /// The rule for the class decides, or else the one for its nearest package, or else the default.
    pub fn enabled_for(&self, internal_class_name: &str, is_system_class: bool) -> bool {
        let default = if is_system_class { self.system_default } else { self.user_default };
        if self.classes.is_empty() && self.packages.is_empty() {
            return default;
        }
        let class = internal_class_name.replace('/', ".");
        let rule = |rules: &[(String, bool)], name: &str| rules.iter().rfind(|rule| rule.0 == name).map(|rule| rule.1);
        let unnamed = (!class.contains('.')).then_some("");
        let mut packages = class.rmatch_indices('.').map(|(end, _)| &class[..end]).chain(unnamed);
        rule(&self.classes, &class).or_else(|| packages.find_map(|it| rule(&self.packages, it))).unwrap_or(default)
    }

    /// `false` if the option is not about assertions.
    pub(crate) fn apply(&mut self, option: &str) -> bool {
        let (switch, target) = option.split_once(':').unwrap_or((option, ""));
        let enable = switch.starts_with("-e");
        match switch {
            "-esa" | "-enablesystemassertions" | "-dsa" | "-disablesystemassertions" if target.is_empty() => {
                self.system_default = enable;
            }
            "-ea" | "-enableassertions" | "-da" | "-disableassertions" => match target.strip_suffix("...") {
                Some(package) => self.packages.push((package.replace('/', "."), enable)),
                None if target.is_empty() => self.user_default = enable,
                None => self.classes.push((target.replace('/', "."), enable)),
            },
            _ => return false,
        }
        true
    }
}
