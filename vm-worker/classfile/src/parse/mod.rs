//! Reads a class file and checks its format (JVMS 4.8).
//!
//! Structure is always checked: every pool index in the result leads to an entry of the right sort, and every member's
//! descriptor has the right shape. Where HotSpot is more lenient than the specification, so is this.

mod annotations;
mod attribute;
mod class_attributes;
mod code;
mod legality;
mod members;
mod names;
mod pool;

use crate::reader::{Reader, Truncated};
use crate::{AccessFlags, ClassFile, ConstantPool, Name, Version};

const MAGIC: u32 = 0xCAFE_BABE;
const OLDEST_MAJOR: u16 = 45;
const PREVIEW_MINOR: u16 = u16::MAX;

#[derive(Clone, Copy, Debug)]
pub struct ParseOptions {
    /// Skips the checks on what names, descriptors and flags are legal, as HotSpot does for the boot loader.
    pub trusted: bool,
    /// `--enable-preview`.
    pub preview: bool,
    /// The major version of the class library's release. Newer files are refused.
    pub latest_major: u16,
}

impl Default for ParseOptions {
    fn default() -> ParseOptions {
        ParseOptions { trusted: false, preview: false, latest_major: Version::LATEST.major }
    }
}

/// Displays as the message of the Java error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// ClassFormatError.
    #[error("{0}")]
    Malformed(String),
    /// UnsupportedClassVersionError.
    #[error("{0}")]
    UnsupportedVersion(String),
    /// NoClassDefFoundError: the file describes a module (JVMS 5.3.5).
    #[error("{0}")]
    NotAClass(String),
}

impl From<Truncated> for FormatError {
    #[cold]
    fn from(_: Truncated) -> Self {
        FormatError::Malformed("Truncated class file".into())
    }
}

type Result<T> = std::result::Result<T, FormatError>;

/// Unless the condition holds, returns a ClassFormatError whose message ends by naming the class.
macro_rules! require {
    ($context:expr, $condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($context.error(format_args!($($message)*)));
        }
    };
}
use require;

/// What is known of the class while its parts are read.
#[derive(Clone, Copy)]
struct Context<'a> {
    pool: &'a ConstantPool,
    class_name: &'a str,
    version: Version,
    /// Whether legality is checked too.
    strict: bool,
}

impl ClassFile {
    pub fn parse(bytes: &[u8], options: ParseOptions) -> Result<ClassFile> {
        ClassFile::parse_named(bytes, None, options)
    }

    /// `requested_name` stands in the messages of errors that come before the file's own name. The two are not compared.
    pub fn parse_named(bytes: &[u8], requested_name: Option<&str>, options: ParseOptions) -> Result<ClassFile> {
        let reader = &mut Reader::new(bytes);
        let class_name = requested_name.unwrap_or("<Unknown>");
        let (magic, minor, major) = (reader.u32()?, reader.u16()?, reader.u16()?);
        let version = Version { major, minor };
        let context = Context { pool: &ConstantPool::default(), class_name, version, strict: !options.trusted };
        require!(context, magic == MAGIC, "Incompatible magic value {magic}");
        check_version(version, class_name, options)?;

        let (pool, module_tag) = pool::read(context, reader)?;
        let context = Context { pool: &pool, ..context };
        pool::check_references(context)?;

        let member_only = AccessFlags::PRIVATE | AccessFlags::PROTECTED | AccessFlags::STATIC;
        let flags = context.class_flags(reader.u16()?)? - member_only;
        if let Some(tag) = module_tag {
            return Err(context.error(format_args!("Unknown constant tag {tag}")));
        }
        let this_index = reader.u16()?;
        let name = context.class(this_index, "this class")?;
        require!(context, !name.starts_with('['), "Bad class name");
        let context = Context { class_name: name, ..context };
        let mut class = ClassFile { version, flags, name: name.clone(), this_index, ..ClassFile::default() };
        read_supertypes(context, reader, &mut class)?;
        class.fields = list(reader, |reader| members::read_field(context, reader))?;
        class.methods = list(reader, |reader| members::read_method(context, reader))?;
        class_attributes::read(context, reader, &mut class)?;
        if !reader.rest().is_empty() {
            return Err(FormatError::Malformed(format!("Extra bytes at the end of class file {name}")));
        }
        if context.strict {
            legality::check_class(context, &class)?;
        }
        class.pool = pool;
        Ok(class)
    }
}

/// JVMS 4.1: from Java 12 on, the minor version only marks the use of preview features.
fn check_version(Version { major, minor }: Version, name: &str, options: ParseOptions) -> Result<()> {
    let ParseOptions { preview, latest_major: latest, .. } = options;
    let message = if major < OLDEST_MAJOR {
        format!("{name} (class file version {major}.{minor}) was compiled with an invalid major version")
    } else if major > latest {
        format!(
            "{name} has been compiled by a more recent version of the Java Runtime (class file version \
             {major}.{minor}), this version of the Java Runtime only recognizes class file versions up to {latest}.0"
        )
    } else if major < 56 || minor == 0 {
        return Ok(());
    } else if minor != PREVIEW_MINOR {
        format!("{name} (class file version {major}.{minor}) was compiled with an invalid non-zero minor version")
    } else if major != latest {
        format!(
            "{name} (class file version {major}.{minor}) was compiled with preview features that are unsupported. This \
             version of the Java Runtime only recognizes preview features for class file version {latest}.{minor}"
        )
    } else if !preview {
        format!(
            "Preview features are not enabled for {name} (class file version {major}.{minor}). Try running with \
             '--enable-preview'"
        )
    } else {
        return Ok(());
    };
    Err(FormatError::UnsupportedVersion(message))
}

fn read_supertypes(context: Context, reader: &mut Reader, class: &mut ClassFile) -> Result<()> {
    let super_index = reader.u16()?;
    if super_index != 0 || class.name != "java/lang/Object" {
        let name = context.class(super_index, "superclass")?;
        require!(context, !name.starts_with('['), "Bad superclass name");
        let allowed = !class.flags.is_interface() || name == "java/lang/Object";
        require!(context, allowed, "Interfaces must have java.lang.Object as superclass");
        class.super_name = Some(name.clone());
    }
    class.interfaces = list(reader, |reader| {
        let name = context.class(reader.u16()?, "interface")?;
        require!(context, !name.starts_with('['), "Bad interface name");
        Ok(name.clone())
    })?;
    Ok(())
}

/// Reads a 16-bit count and that many items.
fn list<'b, T>(reader: &mut Reader<'b>, mut item: impl FnMut(&mut Reader<'b>) -> Result<T>) -> Result<Vec<T>> {
    let count = usize::from(reader.u16()?);
    let mut items = Vec::with_capacity(count.min(reader.rest().len()));
    for _ in 0..count {
        items.push(item(reader)?);
    }
    Ok(items)
}

impl<'a> Context<'a> {
    #[cold]
    fn error(&self, problem: std::fmt::Arguments) -> FormatError {
        FormatError::Malformed(format!("{problem} in class file {}", self.class_name))
    }

    fn utf8(&self, index: u16, role: &str) -> Result<&'a Name> {
        self.pool.utf8(index).ok_or_else(|| self.error(format_args!("Invalid constant pool index {index} for {role}")))
    }

    fn class(&self, index: u16, role: &str) -> Result<&'a Name> {
        self.pool.class_name(index).ok_or_else(|| self.error(format_args!("Invalid {role} index {index}")))
    }

    /// Reads the index of a Class constant.
    fn class_index(&self, reader: &mut Reader, role: &str) -> Result<u16> {
        let index = reader.u16()?;
        self.class(index, role).map(|_| index)
    }

    /// The flags of this class or of an inner one.
    fn class_flags(&self, bits: u16) -> Result<AccessFlags> {
        let mut flags = AccessFlags::from_bits_retain(bits);
        if self.version.major >= 53 && flags.contains(AccessFlags::MODULE) {
            let message = format!("{} is not a class because access_flag ACC_MODULE is set", self.class_name);
            return Err(FormatError::NotAClass(message));
        }
        // Old compilers left it out.
        if flags.is_interface() && self.version.major < 50 {
            flags |= AccessFlags::ABSTRACT;
        }
        Ok(flags & AccessFlags::from_bits_retain(0x763F))
    }
}
