//! Walks attribute lists (JVMS 4.7): which attribute is recognized where and since when, and which may repeat.

use super::{Context, FormatError, Result, require};
use crate::reader::{Reader, Truncated};
use crate::{Annotations, Hints, Name};

pub(super) const CLASS: u8 = 1;
pub(super) const FIELD: u8 = 2;
pub(super) const METHOD: u8 = 4;
pub(super) const CODE: u8 = 8;
pub(super) const COMPONENT: u8 = 16;
const DECLARATION: u8 = CLASS | FIELD | METHOD | COMPONENT;

macro_rules! attributes {
    ($($name:ident: $places:expr, $first_major:literal, $repeats:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Attribute {
            $($name),*
        }

        impl Attribute {
            fn recognize(name: &str, place: u8, major: u16) -> Option<Attribute> {
                match name {
                    $(stringify!($name) => (place & ($places) != 0 && major >= $first_major).then_some(Self::$name),)*
                    _ => None,
                }
            }

            fn may_repeat(self) -> bool {
                match self {
                    $(Self::$name => $repeats),*
                }
            }
        }
    };
}

// Name: where it may stand, the first major version that has it, whether it may repeat.
attributes! {
    Code: METHOD, 45, false;
    LineNumberTable: CODE, 45, true;
    LocalVariableTable: CODE, 45, true;
    LocalVariableTypeTable: CODE, 49, true;
    StackMapTable: CODE, 50, false;
    ConstantValue: FIELD, 45, true;
    Exceptions: METHOD, 45, false;
    MethodParameters: METHOD, 45, false;
    Signature: DECLARATION, 49, false;
    Synthetic: CLASS | FIELD | METHOD, 45, true;
    Deprecated: CLASS | FIELD | METHOD, 45, true;
    RuntimeVisibleAnnotations: DECLARATION, 49, false;
    RuntimeInvisibleAnnotations: DECLARATION, 49, false;
    RuntimeVisibleTypeAnnotations: DECLARATION, 49, false;
    RuntimeInvisibleTypeAnnotations: DECLARATION, 49, false;
    RuntimeVisibleParameterAnnotations: METHOD, 49, false;
    RuntimeInvisibleParameterAnnotations: METHOD, 49, false;
    AnnotationDefault: METHOD, 49, false;
    SourceFile: CLASS, 45, false;
    SourceDebugExtension: CLASS, 45, false;
    InnerClasses: CLASS, 45, false;
    EnclosingMethod: CLASS, 49, false;
    BootstrapMethods: CLASS, 51, false;
    NestHost: CLASS, 55, false;
    NestMembers: CLASS, 55, false;
    Record: CLASS, 60, false;
    PermittedSubclasses: CLASS, 61, false;
}

impl Attribute {
    fn fixed_length(self) -> Option<u32> {
        match self {
            Self::Synthetic | Self::Deprecated => Some(0),
            Self::Signature | Self::SourceFile | Self::NestHost => Some(2),
            Self::EnclosingMethod => Some(4),
            _ => None,
        }
    }
}

/// How HotSpot's messages say where an attribute stands.
fn holder(attribute: Attribute, place: u8) -> &'static str {
    match (attribute, place) {
        (Attribute::Code | Attribute::Exceptions | Attribute::MethodParameters, _) => "",
        (_, FIELD) => " for field",
        (_, METHOD) => " for method",
        (_, COMPONENT) => " for Record component",
        _ => "",
    }
}

/// What the attributes say that classes, members and record components all have.
#[derive(Default)]
pub(super) struct Declaration {
    pub generic_signature: Option<Name>,
    pub annotations: Annotations,
    pub hints: Hints,
    pub synthetic: bool,
}

/// Hands each recognized attribute's body to `visit`, which must read all of it.
pub(super) fn for_each(
    context: Context,
    reader: &mut Reader,
    place: u8,
    mut visit: impl FnMut(Attribute, &mut Reader) -> Result<()>,
) -> Result<()> {
    let mut seen = 0u32;
    for _ in 0..reader.u16()? {
        let (name_index, length) = (reader.u16()?, reader.u32()?);
        let name = context.utf8(name_index, "attribute name")?;
        let attribute = Attribute::recognize(name, place, context.version.major);
        let fixed_length = attribute.and_then(Attribute::fixed_length);
        require!(context, fixed_length.is_none_or(|fixed| fixed == length), "Wrong {name} attribute length {length}");
        let mut body = Reader::new(reader.take(length as usize)?);
        let Some(attribute) = attribute else { continue };
        let bit = 1 << attribute as u32;
        require!(
            context,
            seen & bit == 0 || attribute.may_repeat(),
            "Multiple {name} attributes{}",
            holder(attribute, place)
        );
        seen |= bit;
        let exact = match visit(attribute, &mut body) {
            Ok(()) => body.rest().is_empty(),
            Err(error) if error == FormatError::from(Truncated) => false,
            Err(error) => return Err(error),
        };
        require!(context, exact || attribute != Attribute::BootstrapMethods, "Bad length on BootstrapMethods");
        require!(context, exact, "Wrong {name} attribute length {length}");
    }
    Ok(())
}

/// Like [`for_each`], but `visit` sees only what is particular to the place.
pub(super) fn read_declaration(
    context: Context,
    reader: &mut Reader,
    place: u8,
    mut visit: impl FnMut(Attribute, &mut Reader) -> Result<()>,
) -> Result<Declaration> {
    let mut declaration = Declaration::default();
    for_each(context, reader, place, |attribute, body| {
        let annotations = &mut declaration.annotations;
        match attribute {
            Attribute::Signature => {
                declaration.generic_signature = Some(context.utf8(body.u16()?, "Signature attribute")?.clone());
            }
            Attribute::Synthetic => declaration.synthetic = true,
            Attribute::Deprecated => {}
            Attribute::RuntimeVisibleAnnotations => {
                declaration.hints = super::annotations::hints(context.pool, body.rest());
                annotations.declared = Some(body.take_rest().into());
            }
            Attribute::RuntimeVisibleTypeAnnotations => annotations.types = Some(body.take_rest().into()),
            Attribute::RuntimeVisibleParameterAnnotations => annotations.parameters = Some(body.take_rest().into()),
            Attribute::AnnotationDefault => annotations.default = Some(body.take_rest().into()),
            Attribute::RuntimeInvisibleAnnotations
            | Attribute::RuntimeInvisibleTypeAnnotations
            | Attribute::RuntimeInvisibleParameterAnnotations => _ = body.take_rest(),
            _ => visit(attribute, body)?,
        }
        Ok(())
    })?;
    Ok(declaration)
}
