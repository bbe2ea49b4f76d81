//! Takes field and method descriptors apart (JVMS 4.3).

use crate::BasicType;

/// The field descriptors of a method's parameters, in order.
#[derive(Clone, Debug)]
pub struct Parameters<'a> {
    rest: &'a str,
}

impl<'a> Iterator for Parameters<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let (first, rest) = self.rest.split_at_checked(leading_type_length(self.rest)?)?;
        self.rest = rest;
        Some(first)
    }
}

/// Stops early at a malformed parameter.
pub fn parameters(method_descriptor: &str) -> Parameters<'_> {
    Parameters { rest: method_descriptor.strip_prefix('(').unwrap_or_default() }
}

/// The descriptor of a method's result: `V` for `void`, and empty if the method's descriptor is malformed.
pub fn result(method_descriptor: &str) -> &str {
    split(method_descriptor).map_or("", |(_, result)| result)
}

/// A method's parameters and result; `None` if the text does not have the shape of a method descriptor.
pub fn split(method_descriptor: &str) -> Option<(Parameters<'_>, &str)> {
    let all = Parameters { rest: method_descriptor.strip_prefix('(')? };
    // A class name may contain a parenthesis, so the closing one cannot be searched for.
    let mut skipped = all.clone();
    while skipped.next().is_some() {}
    let result = skipped.rest.strip_prefix(')')?;
    (result == "V" || is_field(result)).then_some((all, result))
}

/// Whether the text has the shape of one field descriptor. The class name in it is not checked.
pub fn is_field(text: &str) -> bool {
    leading_type_length(text) == Some(text.len())
}

/// Judges by the first character. `None` for `V`.
pub fn basic_type(field_descriptor: &str) -> Option<BasicType> {
    Some(match field_descriptor.as_bytes().first()? {
        b'Z' => BasicType::Boolean,
        b'B' => BasicType::Byte,
        b'C' => BasicType::Char,
        b'S' => BasicType::Short,
        b'I' => BasicType::Int,
        b'J' => BasicType::Long,
        b'F' => BasicType::Float,
        b'D' => BasicType::Double,
        b'L' | b'[' => BasicType::Reference,
        _ => return None,
    })
}

/// A reference type as a Class constant would name it: `java/lang/String` or `[I`. `None` for a primitive.
pub fn class_name(field_descriptor: &str) -> Option<&str> {
    if field_descriptor.starts_with('[') {
        Some(field_descriptor)
    } else {
        field_descriptor.strip_prefix('L')?.strip_suffix(';')
    }
}

/// How many dimensions a field descriptor or a class name has; 0 unless it is an array's.
pub fn dimensions(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == b'[').count()
}

/// A type as Java source spells it: `java.lang.String[]`, `int`, `void`.
pub fn java_name(field_descriptor: &str) -> String {
    let element = field_descriptor.trim_start_matches('[');
    let name = class_name(element).unwrap_or_else(|| basic_type(element).map_or("void", BasicType::java_name));
    name.replace('/', ".") + &"[]".repeat(dimensions(field_descriptor))
}

/// A method descriptor's types. The receiver is not among the parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Box<[BasicType]>,
    /// `None` for `void`.
    pub result: Option<BasicType>,
}

impl Signature {
    /// `None` unless the text has the shape of a method descriptor.
    pub fn parse(method_descriptor: &str) -> Option<Signature> {
        let (parameters, result) = split(method_descriptor)?;
        let mut types = Vec::with_capacity(parameters.clone().count());
        for parameter in parameters {
            types.push(basic_type(parameter)?);
        }
        Some(Signature { parameters: types.into(), result: basic_type(result) })
    }

    /// How many local variables the parameters take, without the receiver.
    pub(crate) fn parameter_slots(&self) -> usize {
        self.parameters.iter().map(|parameter| parameter.kind().slots()).sum()
    }
}

fn leading_type_length(text: &str) -> Option<usize> {
    let dimensions = dimensions(text);
    let element = text.as_bytes().get(dimensions..)?;
    let length = match element.first()? {
        b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D' => 1,
        b'L' => element.iter().position(|&byte| byte == b';')? + 1,
        _ => return None,
    };
    Some(dimensions + length)
}
