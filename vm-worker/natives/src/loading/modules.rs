//! Records the modules that the library defines, with what they read and export.

use std::sync::atomic::Ordering::Relaxed;

use vm_runtime::library::{class, error, field};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::metadata::module::Audience;
use vm_runtime::{Handle, JavaResult, Loader, LoaderRef, Module, ModuleRef, Thread, Thrown, export};

const JAVA_BASE: &str = "java.base";

export! {
    JVM_DefineModule => define,
    JVM_SetBootLoaderUnnamedModule => set_boot_unnamed_module,
    JVM_AddReadsModule => add_reads,
    JVM_AddModuleExports => export_to,
    JVM_AddModuleExportsToAll => export_to_all,
    JVM_AddModuleExportsToAllUnnamed => export_to_unnamed,
    JVM_GetSystemPackage => system_package_location,
    JVM_GetSystemPackages => system_packages,
}

fn refuse(thread: &Thread, message: impl AsRef<str>) -> Thrown {
    thread.throw(&error::ILLEGAL_ARGUMENT, message)
}

fn module_object(thread: &Thread, object: Option<Handle>) -> JavaResult<Handle> {
    let object = object.ok_or_else(|| thread.throw(&error::NULL_POINTER, "Null module object"))?;
    let is_module = object.is_instance_of(&class::MODULE);
    is_module.then_some(object).ok_or_else(|| refuse(thread, "module is not an instance of type java.lang.Module"))
}

/// The module that an argument stands for. `role` names the argument in errors.
fn known_module(thread: &Thread, object: Option<Handle>, role: &str) -> JavaResult<ModuleRef> {
    let object = object.ok_or_else(|| thread.throw(&error::NULL_POINTER, format!("{role} is null")))?;
    let module = Module::of(thread, module_object(thread, Some(object))?);
    module.ok_or_else(|| refuse(thread, format!("{role} cannot be found")))
}

pub(crate) fn define(
    thread: &Thread,
    object: Option<Handle>,
    is_open: bool,
    version: Option<Handle>,
    location: Option<Handle>,
    packages: Option<Handle>,
) -> JavaResult<()> {
    let object = module_object(thread, object)?;
    let name = object.get_reference(thread, &field::MODULE_NAME);
    let name = strings::to_text(thread, name.ok_or_else(|| refuse(thread, "Module name cannot be null"))?);
    let loader = Loader::of(thread, object.get_reference(thread, &field::MODULE_LOADER));
    if loader.is_for_reflection() {
        return Err(refuse(thread, "Class loader is an invalid delegating class loader"));
    }
    let packages = packages.map(|array| array.references(thread)).unwrap_or_default();
    let packages: JavaResult<Vec<_>> = packages.into_iter().map(|p| package_name(thread, &loader, &name, p)).collect();
    let module = match name.as_str() {
        JAVA_BASE => claim_java_base(thread, loader, &packages?)?,
        _ => claim(loader, &name, &packages?).map_err(|message| thread.throw(&error::ILLEGAL_STATE, message))?,
    };
    module.is_open.store(is_open, Relaxed);
    for (cell, text) in [(&module.version, version), (&module.location, location)] {
        if let Some(text) = text {
            cell.get_or_init(|| strings::to_text(thread, text));
        }
    }
    module.bind(object);
    if module == Module::java_base() {
        module.adopt_early_classes(thread);
    }
    Ok(())
}

/// In internal form.
fn package_name(thread: &Thread, loader: &Loader, module: &str, object: Option<Handle>) -> JavaResult<String> {
    let object = object.filter(|object| class::STRING.is(&object.class()));
    let name = strings::to_text(thread, object.ok_or_else(|| refuse(thread, "Bad package name"))?).replace('.', "/");
    if name.split('/').any(|part| part.is_empty() || part.contains([';', '['])) {
        return Err(refuse(thread, format!("Invalid package name: {name} for module: {module}")));
    }
    if name.split('/').next() == Some("java") && !loader.is_privileged() {
        let (loader, name) = (loader.name_and_id(thread), name.replace('/', "."));
        let message = format!("Class loader (instance of): {loader} tried to define prohibited package name: {name}");
        return Err(refuse(thread, message));
    }
    Ok(name)
}

fn claim_java_base(thread: &Thread, loader: LoaderRef, packages: &[String]) -> JavaResult<ModuleRef> {
    let module = Module::java_base();
    if !loader.is_boot() {
        return Err(refuse(thread, "Class loader must be the boot class loader"));
    }
    if module.is_bound() {
        return Err(thread.throw(&error::INTERNAL, "Module java.base is already defined"));
    }
    for package in packages {
        loader.add_package(package, module);
    }
    Ok(module)
}

/// Makes a module, unless its name or one of its packages is taken.
fn claim(loader: LoaderRef, name: &str, packages: &[String]) -> Result<ModuleRef, String> {
    let mut modules = loader.named_modules.lock();
    if modules.iter().any(|module| module.name.as_deref() == Some(name)) {
        return Err(format!("Module {name} is already defined"));
    }
    if let Some(taken) = packages.iter().find_map(|package| loader.find_package(package)) {
        let owner = taken.module.name.as_ref();
        let owner = owner.map_or("the unnamed module".into(), |owner| format!("another module, {owner},"));
        let package = &taken.name;
        return Err(format!("Package {package} for module {name} is already in {owner} defined to the class loader"));
    }
    let module = Module::create(loader, Some(name.into()));
    for package in packages {
        loader.add_package(package, module);
    }
    modules.push(module);
    Ok(module)
}

fn set_boot_unnamed_module(thread: &Thread, object: Option<Handle>) -> JavaResult<()> {
    let module = Loader::boot().unnamed_module;
    module.bind(module_object(thread, object)?);
    module.adopt_early_classes(thread);
    Ok(())
}

/// A null `source` stands for every unnamed module.
pub(crate) fn add_reads(thread: &Thread, reader: Option<Handle>, source: Option<Handle>) -> JavaResult<()> {
    let reader = known_module(thread, reader, "from_module")?;
    match source.map(|_| known_module(thread, source, "to_module")).transpose()? {
        Some(source) => drop(reader.reads.write().modules.insert(source)),
        None => reader.reads.write().all_unnamed = true,
    }
    Ok(())
}

pub(crate) fn export_to(
    thread: &Thread,
    exporter: Option<Handle>,
    package: Option<Handle>,
    friend: Option<Handle>,
) -> JavaResult<()> {
    let friend = known_module(thread, friend, "to_module")?;
    widen_exports(thread, exporter, package, |audience| audience.modules.extend([friend]))
}

pub(crate) fn export_to_all(thread: &Thread, exporter: Option<Handle>, package: Option<Handle>) -> JavaResult<()> {
    widen_exports(thread, exporter, package, |audience| audience.everyone = true)
}

pub(crate) fn export_to_unnamed(thread: &Thread, exporter: Option<Handle>, package: Option<Handle>) -> JavaResult<()> {
    widen_exports(thread, exporter, package, |audience| audience.all_unnamed = true)
}

fn widen_exports(
    thread: &Thread,
    exporter: Option<Handle>,
    package: Option<Handle>,
    widen: impl FnOnce(&mut Audience),
) -> JavaResult<()> {
    let package = package.ok_or_else(|| thread.throw(&error::NULL_POINTER, "package is null"))?;
    let module = known_module(thread, exporter, "from_module")?;
    let Some(module_name) = module.name.as_ref() else { return Ok(()) };
    if module.is_open.load(Relaxed) {
        return Ok(());
    }
    let name = strings::to_text(thread, package).replace('.', "/");
    let package = module.loader.find_package(&name).filter(|package| package.module == module);
    let missing = || refuse(thread, format!("Package {name} not found in from_module {module_name}"));
    widen(&mut package.ok_or_else(missing)?.exports.write());
    Ok(())
}

/// Null unless the boot loader has defined a class in the package.
fn system_package_location(thread: &Thread, name: Handle) -> JavaResult<Option<Handle>> {
    let Some(package) = Loader::boot().find_package(&strings::to_text(thread, name)) else { return Ok(None) };
    let location = package.origin.get().map(|origin| package.module.location.get().unwrap_or(origin));
    location.map(|location| strings::new(thread, location)).transpose()
}

fn system_packages(thread: &Thread) -> JavaResult<Handle> {
    let mut packages = Loader::boot().packages();
    packages.retain(|package| package.origin.get().is_some() && !package.name.is_empty());
    allocate::array_of(thread, &class::STRING, packages, |package| strings::new(thread, &package.name).map(Some))
}
