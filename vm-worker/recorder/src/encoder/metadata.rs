//! The constants for classes, methods, loaders, packages and modules, and for the stack traces that name them.

use vm_classfile::Bci;
use vm_runtime::library::field;
use vm_runtime::metadata::owner::OwnerRef;
use vm_runtime::{Class, ClassRef, Handle, LoaderRef, MethodRef, ModuleRef, PackageRef};

use super::Encoder;
use crate::constants::new_key;
use crate::datum::Datum;
use crate::schema::SCHEMA;
use crate::trace::{FrameType, Trace};

/// What stands for the instance size of an array class.
const ARRAY_SIZE_MARKER: i32 = 0x1111_baba;
/// Above the keys of all other metadata.
const FIRST_LOADER_KEY: u64 = 1 << 40;

/// The `objectSize` of a class.
pub(crate) fn instance_size(class: &Class) -> i32 {
    if class.is_array() { ARRAY_SIZE_MARKER } else { class.shape.instance_size as i32 }
}

impl Encoder<'_> {
    fn metadata(&mut self, address: u32, owner: OwnerRef, define: impl FnOnce(&mut Self, u64)) -> u64 {
        let key = self.pools.key_of(address, owner);
        self.once(key, define)
    }

    /// Calls `define` if the chunk lacks it. It counts as there by then, since a loader and its class name each other.
    fn once(&mut self, key: u64, define: impl FnOnce(&mut Self, u64)) -> u64 {
        if self.pools.chunk.metadata.insert(key) {
            define(self, key);
        }
        key
    }

    pub(super) fn class(&mut self, class: ClassRef) -> u64 {
        self.metadata(class.address(), class.owner, |this, key| {
            let has_package = !class.package.name.is_empty() && !class.innermost_element().is_primitive();
            let values = [
                ("classLoader", class.loader.into()),
                ("name", class.name.as_str().into()),
                ("package", has_package.then(|| this.package(class.package)).into()),
                ("modifiers", class.modifiers.into()),
                ("hidden", class.is_hidden.into()),
                ("isArray", class.is_array().into()),
                ("objectSize", instance_size(&class).into()),
            ];
            this.define(SCHEMA.get("java.lang.Class"), key, &values);
        })
    }

    pub(super) fn method(&mut self, method: MethodRef) -> u64 {
        self.metadata(method.address(), method.holder.owner, |this, key| {
            let values = [
                ("type", method.holder.into()),
                ("name", method.name().as_str().into()),
                ("descriptor", method.descriptor().as_str().into()),
                ("modifiers", method.flags().bits().into()),
                ("hidden", method.is_hidden().into()),
            ];
            this.define(SCHEMA.get("jdk.types.Method"), key, &values);
        })
    }

    pub(super) fn loader(&mut self, loader: LoaderRef) -> u64 {
        self.once(FIRST_LOADER_KEY + loader.serial, |this, key| {
            let object = loader.object(this.reader());
            let name = object.map_or(Some("bootstrap".into()), |object| this.text_in(object, &field::LOADER_NAME));
            let values = [("type", object.map(Handle::class).into()), ("name", name.as_ref().into())];
            this.define(SCHEMA.get("jdk.types.ClassLoader"), key, &values);
        })
    }

    fn package(&mut self, package: PackageRef) -> u64 {
        let module = package.module;
        self.metadata(package.address(), module.loader.owner, |this, key| {
            let values = [
                ("name", package.name.as_str().into()),
                ("module", this.module(module).into()),
                ("exported", package.is_exported().into()),
            ];
            this.define(SCHEMA.get("jdk.types.Package"), key, &values);
        })
    }

    fn module(&mut self, module: ModuleRef) -> u64 {
        self.metadata(module.address(), module.loader.owner, |this, key| {
            let values = [
                ("name", module.name.as_ref().into()),
                ("version", module.version.get().into()),
                ("location", module.location.get().into()),
                ("classLoader", module.loader.into()),
            ];
            this.define(SCHEMA.get("jdk.types.Module"), key, &values);
        })
    }

    pub fn trace(&mut self, trace: Trace) -> u64 {
        if let Some(&key) = self.pools.chunk.traces.get(&trace) {
            return key;
        }
        let values_of = |&(method, bci, frame_type): &(MethodRef, Bci, FrameType)| {
            [
                ("method", method.into()),
                ("lineNumber", method.line_at(bci).map_or(-1, i32::from).into()),
                ("bytecodeIndex", Datum::Integer(bci.into())),
                ("type", frame_type.description().into()),
            ]
        };
        let frames: Vec<_> = trace.frames.iter().map(values_of).collect();
        let frames: Vec<_> = frames.iter().map(|frame| Datum::Struct(frame)).collect();
        let (key, values) = (new_key(), [("truncated", trace.is_truncated.into()), ("frames", Datum::Array(&frames))]);
        self.define(SCHEMA.get("jdk.types.StackTrace"), key, &values);
        self.pools.chunk.traces.insert(trace, key);
        key
    }
}
