//! `Method.invoke` and `Constructor.newInstance`, until the library generates an accessor.

use vm_runtime::library::error;
use vm_runtime::library::reflection::class::INVOCATION_TARGET;
use vm_runtime::memory::{allocate, boxing};
use vm_runtime::{Handle, JavaResult, Thread, Thrown, Value, exception, export};

use super::{members, widening};

export! {
    JVM_InvokeMethod => invoke,
    JVM_NewInstanceFromConstructor => construct,
}

fn invoke(
    thread: &Thread,
    executable: Handle,
    receiver: Option<Handle>,
    arguments: Option<Handle>,
) -> JavaResult<Option<Handle>> {
    let method = members::method_of(thread, executable);
    method.holder.initialize(thread)?;
    let result = if method.is_static() {
        method.invoke(thread, &convert(thread, executable, None, arguments)?)
    } else if thread.non_null(receiver)?.is_instance_of(&method.holder) {
        method.invoke_virtual(thread, &convert(thread, executable, receiver, arguments)?)
    } else {
        return Err(thread.throw(&error::ILLEGAL_ARGUMENT, "object is not an instance of declaring class"));
    };
    let result = result.map_err(|_| wrap_failure(thread))?;
    method.info.signature.result.map_or(Ok(None), |result_type| boxing::wrap(thread, result_type, result))
}

fn construct(thread: &Thread, executable: Handle, arguments: Option<Handle>) -> JavaResult<Handle> {
    let constructor = members::method_of(thread, executable);
    let class = constructor.holder;
    class.initialize(thread)?;
    class.check_allocation(thread)?;
    let object = allocate::instance(thread, &class)?;
    let arguments = convert(thread, executable, Some(object), arguments)?;
    constructor.invoke(thread, &arguments).map_err(|_| wrap_failure(thread))?;
    Ok(object)
}

/// Checks and unboxes the arguments, and puts the receiver before them.
fn convert(
    thread: &Thread,
    executable: Handle,
    receiver: Option<Handle>,
    arguments: Option<Handle>,
) -> JavaResult<Vec<Value>> {
    let parameters = executable.get_reference(thread, &members::fields_of(executable).parameters);
    let parameters = thread.non_null(parameters)?.references(thread);
    if arguments.map_or(0, Handle::length) != parameters.len() {
        return Err(thread.throw(&error::ILLEGAL_ARGUMENT, "wrong number of arguments"));
    }
    let arguments = arguments.map(|array| array.references(thread)).unwrap_or_default();
    let values = parameters.into_iter().zip(arguments).map(|(parameter, argument)| {
        let parameter = thread.non_null(parameter)?.mirrored_class();
        match parameter.primitive_type {
            Some(primitive) => widening::unbox(thread, argument, primitive),
            None if argument.is_none_or(|object| object.is_instance_of(&parameter)) => Ok(argument.into()),
            None => Err(widening::mismatch(thread)),
        }
    });
    receiver.map(|receiver| Ok(receiver.into())).into_iter().chain(values).collect()
}

fn wrap_failure(thread: &Thread) -> Thrown {
    let cause = thread.take_exception().into();
    thread.throw_built(exception::construct(thread, &INVOCATION_TARGET, "(Ljava/lang/Throwable;)V", &[cause]))
}
