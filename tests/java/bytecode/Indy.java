package bytecode;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Makes real {@code invokedynamic} instructions and dynamic constants.
 *
 * <p>Each lies in a new hidden nestmate of the lookup's class, whose static method of the given name is the bootstrap.
 */
public record Indy(Lookup lookup, String bootstrapName) implements Opcodes {
    public Handle bootstrap() {
        Method method = Arrays.stream(lookup.lookupClass().getDeclaredMethods())
                .filter(candidate -> candidate.getName().equals(bootstrapName)).findFirst().orElseThrow();
        String owner = Type.getInternalName(lookup.lookupClass());
        return new Handle(H_INVOKESTATIC, owner, bootstrapName, Type.getMethodDescriptor(method), false);
    }

    /** A static method that passes its arguments to one call site, which is not yet linked. */
    public MethodHandle site(String name, MethodType type, Object... constants) throws ReflectiveOperationException {
        return method(type, code -> forward(code, 0, name, type, constants));
    }

    /** An object whose one method passes its arguments to one call site. */
    public <T> T implementing(Class<T> type, String name, Object... constants) throws ReflectiveOperationException {
        Method method = Arrays.stream(type.getMethods())
                .filter(candidate -> (candidate.getModifiers() & ACC_ABSTRACT) != 0).findFirst().orElseThrow();
        MethodType siteType = methodType(method.getReturnType(), method.getParameterTypes());
        ClassBuilder builder = new ClassBuilder(className(), "java.lang.Object", type.getName())
                .method(ACC_PUBLIC, method.getName(), siteType.descriptorString(),
                        code -> forward(code, 1, name, siteType, constants));
        return ByteLoader.instantiate(define(builder).lookupClass(), type);
    }

    public ConstantDynamic constant(String name, Class<?> type, Object... constants) {
        return new ConstantDynamic(name, type.descriptorString(), bootstrap(), constants);
    }

    /** A static method with any body. */
    public MethodHandle method(MethodType type, Consumer<MethodVisitor> body) throws ReflectiveOperationException {
        Lookup defined = define(new ClassBuilder(className()).staticMethod("call", type.descriptorString(), body));
        return defined.findStatic(defined.lookupClass(), "call", type);
    }

    private void forward(MethodVisitor code, int firstSlot, String name, MethodType type, Object[] constants) {
        int slot = firstSlot;
        for (Type parameter : Type.getArgumentTypes(type.descriptorString())) {
            code.visitVarInsn(parameter.getOpcode(ILOAD), slot);
            slot += parameter.getSize();
        }
        code.visitInvokeDynamicInsn(name, type.descriptorString(), bootstrap(), constants);
    }

    private String className() {
        return lookup.lookupClass().getName() + "$Caller";
    }

    private Lookup define(ClassBuilder builder) throws IllegalAccessException {
        return lookup.defineHiddenClass(builder.bytes(), true, ClassOption.NESTMATE);
    }
}
