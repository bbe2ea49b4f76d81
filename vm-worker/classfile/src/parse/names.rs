//! Which names and descriptors are legal (JVMS 4.2, 4.3). Before Java 5 a name had to be a Java identifier.

use super::{Context, FormatError, Result};
use crate::descriptor;

const MAX_DIMENSIONS: usize = 255;

impl Context<'_> {
    /// The text of a Class constant, which may be an array's descriptor.
    pub(super) fn check_class_name(&self, name: &str) -> Result<()> {
        let legal = if name.starts_with('[') { self.is_field_descriptor(name) } else { self.is_class_name(name) };
        if legal {
            return Ok(());
        }
        let in_element = if name.starts_with('[') { self.illegal_element(name) } else { None };
        Err(in_element.unwrap_or_else(|| self.error(format_args!("Illegal class name \"{name}\""))))
    }

    pub(super) fn check_field(&self, name: &str, descriptor: &str) -> Result<()> {
        self.check_field_name(name)?;
        if self.is_field_descriptor(descriptor) {
            Ok(())
        } else {
            Err(self.illegal_signature("Field", name, descriptor))
        }
    }

    pub(super) fn check_field_name(&self, name: &str) -> Result<()> {
        if self.is_unqualified(name) { Ok(()) } else { Err(self.illegal_name("field", name)) }
    }

    pub(super) fn check_method(&self, name: &str, descriptor: &str) -> Result<()> {
        let fits_name = match name {
            "<clinit>" if self.version.major >= 51 => descriptor == "()V",
            "<clinit>" | "<init>" => descriptor.ends_with(")V"),
            _ if self.is_unqualified(name) && !name.bytes().any(|byte| matches!(byte, b'<' | b'>')) => true,
            _ => return Err(self.illegal_name("method", name)),
        };
        let legal = fits_name && self.is_method_descriptor(descriptor);
        if legal { Ok(()) } else { Err(self.illegal_signature("Method", name, descriptor)) }
    }

    pub(super) fn is_method_descriptor(&self, text: &str) -> bool {
        descriptor::split(text)
            .is_some_and(|(parameters, result)| parameters.chain([result]).all(|it| self.is_type(it)))
    }

    fn is_field_descriptor(&self, text: &str) -> bool {
        descriptor::is_field(text) && self.is_type(text)
    }

    /// The text is known to have the shape of a descriptor.
    fn is_type(&self, text: &str) -> bool {
        let dimensions = descriptor::dimensions(text);
        dimensions <= MAX_DIMENSIONS
            && descriptor::class_name(&text[dimensions..]).is_none_or(|it| self.is_class_name(it))
    }

    fn is_class_name(&self, name: &str) -> bool {
        if self.version.major < 49 {
            return is_identifier(name, b"_$/") && !name.contains("//");
        }
        // A slash may not stand at either end, or after another.
        let step = |after_slash: bool, byte: u8| match byte {
            b'.' | b';' | b'[' => None,
            b'/' if after_slash => None,
            _ => Some(byte == b'/'),
        };
        name.bytes().try_fold(true, step) == Some(false)
    }

    fn is_unqualified(&self, name: &str) -> bool {
        if self.version.major < 49 {
            return is_identifier(name, b"_$");
        }
        !name.is_empty() && !name.bytes().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
    }

    #[cold]
    fn illegal_name(&self, sort: &str, name: &str) -> FormatError {
        FormatError::Malformed(format!("Illegal {sort} name \"{name}\" in class {}", self.class_name))
    }

    #[cold]
    pub(super) fn illegal_signature(&self, sort: &str, name: &str, descriptor: &str) -> FormatError {
        let class = self.class_name;
        let message = format!("{sort} \"{name}\" in class {class} has illegal signature \"{descriptor}\"");
        self.illegal_element(descriptor).unwrap_or(FormatError::Malformed(message))
    }

    /// HotSpot has other words if the first thing wrong with a descriptor is a class's name or an array's depth.
    fn illegal_element(&self, descriptor: &str) -> Option<FormatError> {
        let mut rest = descriptor;
        loop {
            rest = rest.trim_start_matches(['(', ')', 'Z', 'B', 'C', 'S', 'I', 'J', 'F', 'D']);
            if descriptor::dimensions(rest) > MAX_DIMENSIONS {
                return Some(self.error(format_args!("Array type descriptor has more than 255 dimensions")));
            }
            if rest.starts_with('[') {
                rest = rest.trim_start_matches('[');
                continue;
            }
            let (name, after) = rest.strip_prefix('L')?.split_once(';')?;
            if !self.is_class_name(name) {
                let problem = "Class name is empty or contains illegal character in descriptor";
                return (self.version.major >= 49).then(|| self.error(format_args!("{problem}")));
            }
            rest = after;
        }
    }
}

/// Any character beyond ASCII passes for a letter.
fn is_identifier(name: &str, punctuation: &[u8]) -> bool {
    name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii() || punctuation.contains(&byte))
}
