package bytecode;

import static java.lang.invoke.MethodType.methodType;
import static java.lang.reflect.Modifier.ABSTRACT;
import static java.lang.reflect.Modifier.PUBLIC;

import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Makes real {@code invokedynamic} instructions and dynamic constants.
 *
 * <p>Each lies in a new hidden nestmate of the lookup's class, whose static method of the given name is the bootstrap.
 */
public record Indy(Lookup lookup, String bootstrapName) {
    public DirectMethodHandleDesc bootstrap() {
        Method method = Arrays.stream(lookup.lookupClass().getDeclaredMethods())
                .filter(candidate -> candidate.getName().equals(bootstrapName)).findFirst().orElseThrow();
        String descriptor = methodType(method.getReturnType(), method.getParameterTypes()).descriptorString();
        ClassDesc owner = ClassDesc.of(lookup.lookupClass().getName());
        return MethodHandleDesc.of(Kind.STATIC, owner, bootstrapName, descriptor);
    }

    /** A static method that passes its arguments to one call site, which is not yet linked. */
    public MethodHandle site(String name, MethodType type, Object... constants) throws ReflectiveOperationException {
        return method(type, code -> forward(code, 0, name, type, constants));
    }

    /** An object whose one method passes its arguments to one call site. */
    public <T> T implementing(Class<T> type, String name, Object... constants) throws ReflectiveOperationException {
        Method method = Arrays.stream(type.getMethods())
                .filter(candidate -> (candidate.getModifiers() & ABSTRACT) != 0).findFirst().orElseThrow();
        MethodType siteType = methodType(method.getReturnType(), method.getParameterTypes());
        ClassBuilder builder = new ClassBuilder(className(), "java.lang.Object", type.getName())
                .method(PUBLIC, method.getName(), siteType.descriptorString(),
                        code -> forward(code, 1, name, siteType, constants));
        return ByteLoader.instantiate(define(builder).lookupClass(), type);
    }

    public DynamicConstantDesc<?> constant(String name, Class<?> type, Object... constants) {
        ConstantDesc[] arguments = Arrays.copyOf(constants, constants.length, ConstantDesc[].class);
        return DynamicConstantDesc.ofNamed(bootstrap(), name, type.describeConstable().orElseThrow(), arguments);
    }

    /** A static method with any body. */
    public MethodHandle method(MethodType type, Consumer<Code> body) throws ReflectiveOperationException {
        Lookup defined = define(new ClassBuilder(className()).staticMethod("call", type.descriptorString(), body));
        return defined.findStatic(defined.lookupClass(), "call", type);
    }

    private void forward(Code code, int firstSlot, String name, MethodType type, Object[] constants) {
        int slot = firstSlot;
        for (Class<?> parameter : type.parameterList()) {
            code.load(Opcode.loading(parameter.descriptorString()), slot);
            slot += Opcode.slots(parameter.descriptorString());
        }
        code.invokeDynamic(name, type.descriptorString(), bootstrap(), constants);
    }

    private String className() {
        return lookup.lookupClass().getName() + "$Caller";
    }

    private Lookup define(ClassBuilder builder) throws IllegalAccessException {
        return lookup.defineHiddenClass(builder.bytes(), true, ClassOption.NESTMATE);
    }
}
