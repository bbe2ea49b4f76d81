//! The mock VM's classes, which are loaded when they are first named.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use vm_classfile::{BasicType, ClassFile, MethodInfo, Name, descriptor};

use super::jdk;
use crate::vm::{ClassId, Constancy, FieldFacts, MethodId};

/// A method's id is its class's plus one plus its index.
const CLASS_STRIDE: u32 = 1 << 12;
const HEADER_SIZE: i32 = 16;

pub struct Class {
    pub name: Name,
    pub file: Option<ClassFile>,
    pub methods: Vec<Arc<MethodInfo>>,
    /// The superclass comes first.
    pub supertypes: Vec<ClassId>,
    pub element: Option<(BasicType, ClassId)>,
    /// Inherited ones included. Each takes eight bytes.
    pub fields: Vec<(FieldFacts, Name)>,
}

#[derive(Default)]
pub struct Classes {
    /// Found before java.base's.
    pub own: BTreeMap<String, Vec<u8>>,
    loaded: RefCell<Vec<Rc<Class>>>,
    ids: RefCell<FxHashMap<String, ClassId>>,
}

impl Classes {
    pub fn get(&self, class: ClassId) -> Rc<Class> {
        self.loaded.borrow()[(class.0 / CLASS_STRIDE - 1) as usize].clone()
    }

    pub fn holder(&self, method: MethodId) -> ClassId {
        ClassId(method.0 / CLASS_STRIDE * CLASS_STRIDE)
    }

    pub fn method(&self, method: MethodId) -> Arc<MethodInfo> {
        self.get(self.holder(method)).methods[(method.0 % CLASS_STRIDE - 1) as usize].clone()
    }

    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = MethodId> + use<> {
        (1..=self.get(class).methods.len() as u32).map(move |number| MethodId(class.0 + number))
    }

    /// The class that a field descriptor names.
    pub fn described(&self, text: &str) -> Option<ClassId> {
        self.load(descriptor::class_name(text)?)
    }

    pub fn load(&self, name: &str) -> Option<ClassId> {
        if let Some(&known) = self.ids.borrow().get(name) {
            return Some(known);
        }
        let mut class = self.outline(name)?;
        let id = ClassId((self.loaded.borrow().len() as u32 + 1) * CLASS_STRIDE);
        for field in class.file.iter().flat_map(|file| &file.fields) {
            let is_static = field.flags.is_static();
            let facts = FieldFacts {
                holder: id,
                name: field.name.clone(),
                offset: HEADER_SIZE + 8 * class.fields.len() as i32,
                basic_type: field.basic_type,
                declared_class: None,
                is_static,
                is_volatile: field.flags.is_volatile(),
                is_final: field.flags.is_final(),
                constancy: if is_static && field.flags.is_final() { Constancy::Final } else { Constancy::Mutable },
            };
            class.fields.push((facts, field.descriptor.clone()));
        }
        self.loaded.borrow_mut().push(Rc::new(class));
        self.ids.borrow_mut().insert(name.into(), id);
        Some(id)
    }

    /// The class without its own fields. A primitive type goes by its descriptor.
    fn outline(&self, name: &str) -> Option<Class> {
        let mut class =
            Class { name: name.into(), file: None, methods: vec![], supertypes: vec![], element: None, fields: vec![] };
        if let Some(component) = name.strip_prefix('[') {
            let component_class = self.load(descriptor::class_name(component).unwrap_or(component))?;
            class.element = Some((descriptor::basic_type(component)?, component_class));
            class.supertypes.extend(self.load("java/lang/Object"));
        } else if name.len() > 1 {
            let file = jdk::parse(self.own.get(name).or_else(|| jdk::JAVA_BASE.get(name))?);
            class.supertypes =
                file.super_name.iter().chain(&file.interfaces).map(|it| self.load(it)).collect::<Option<_>>()?;
            class.fields = class.supertypes.first().map(|&it| self.get(it).fields.clone()).unwrap_or_default();
            class.methods = file.methods.iter().cloned().map(Arc::new).collect();
            class.file = Some(file);
        }
        Some(class)
    }

    pub fn is_subtype(&self, class: ClassId, supertype: ClassId) -> bool {
        let (own, other) = (self.get(class), self.get(supertype));
        class == supertype
            || own.supertypes.iter().any(|&parent| self.is_subtype(parent, supertype))
            || own.element.zip(other.element).is_some_and(|(own, other)| self.is_subtype(own.1, other.1))
    }

    pub fn find_method(&self, class: ClassId, name: &str, descriptor: &str) -> Option<MethodId> {
        let data = self.get(class);
        let own = data.methods.iter().position(|method| method.name == name && method.descriptor == descriptor);
        let inherited = || data.supertypes.iter().find_map(|&parent| self.find_method(parent, name, descriptor));
        own.map(|index| MethodId(class.0 + 1 + index as u32)).or_else(inherited)
    }

    pub fn instance_size(&self, class: ClassId) -> u32 {
        HEADER_SIZE as u32 + 8 * self.get(class).fields.len() as u32
    }
}
