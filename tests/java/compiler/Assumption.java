package compiler;

import static bytecode.Opcode.GETSTATIC;
import static bytecode.Opcode.ICONST_1;
import static bytecode.Opcode.ICONST_2;
import static bytecode.Opcode.INVOKEVIRTUAL;
import static java.lang.reflect.Modifier.PUBLIC;
import static java.lang.reflect.Modifier.STATIC;
import static java.lang.reflect.Modifier.VOLATILE;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import bytecode.Indy;
import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VolatileCallSite;
import java.lang.reflect.Field;
import java.util.function.IntSupplier;

/**
 * Something that optimized code may take for granted: that {@code read} gives 1. Breaking it makes {@code read}
 * give 2.
 */
record Assumption(IntSupplier read, Check.Action breakIt) {
    /** Defined afresh for each assumption, with the handle as its class data. */
    public static final class ThroughHandle implements IntSupplier {
        private static final MethodHandle HANDLE;

        static {
            try {
                HANDLE = MethodHandles.classData(MethodHandles.lookup(), "_", MethodHandle.class);
            } catch (IllegalAccessException cause) {
                throw new AssertionError(cause);
            }
        }

        @Override
        public int getAsInt() {
            try {
                return (int) HANDLE.invokeExact();
            } catch (Throwable cause) {
                throw new AssertionError(cause);
            }
        }
    }

    private static final MethodHandle ONE = MethodHandles.constant(int.class, 1);
    private static final MethodHandle TWO = MethodHandles.constant(int.class, 2);

    private static CallSite linked;

    /** Each call makes new classes, about which the VM has learnt nothing. */
    static Assumption of(String kind) throws ReflectiveOperationException {
        return switch (kind) {
            case "subclass" -> noOverride(false);
            case "grandchild" -> noOverride(true);
            case "mutable-site" -> constantInvoker(new MutableCallSite(ONE));
            case "volatile-site" -> constantInvoker(new VolatileCallSite(ONE));
            case "invokedynamic" -> instruction(new MutableCallSite(ONE));
            case "switch-point" -> validity(new SwitchPoint());
            default -> throw new IllegalArgumentException("no assumption is called " + kind);
        };
    }

    static CallSite link(Lookup caller, String name, MethodType type) {
        return linked;
    }

    private static Assumption instruction(MutableCallSite site) throws ReflectiveOperationException {
        linked = site;
        IntSupplier read = new Indy(MethodHandles.lookup(), "link").implementing(IntSupplier.class, "read");
        return new Assumption(read, () -> relink(site));
    }

    private static Assumption constantInvoker(CallSite site) throws ReflectiveOperationException {
        return new Assumption(through(site.dynamicInvoker()), () -> relink(site));
    }

    private static Assumption validity(SwitchPoint point) throws ReflectiveOperationException {
        return new Assumption(
                through(point.guardWithTest(ONE, TWO)), () -> SwitchPoint.invalidateAll(new SwitchPoint[] {point}));
    }

    private static void relink(CallSite site) {
        site.setTarget(TWO);
        if (site instanceof MutableCallSite mutable) {
            MutableCallSite.syncAll(new MutableCallSite[] {mutable});
        }
    }

    private static IntSupplier through(MethodHandle handle) throws ReflectiveOperationException {
        Lookup copy = MethodHandles.lookup().defineHiddenClassWithClassData(
                ByteLoader.bytesOf(ThroughHandle.class), handle, true);
        return ByteLoader.instantiate(copy.lookupClass(), IntSupplier.class);
    }

    /** A call of a method that no loaded class overrides. */
    private static Assumption noOverride(boolean skipsAGeneration) throws ReflectiveOperationException {
        ByteLoader loader = new ByteLoader();
        Class<?> base = loader.define(new ClassBuilder("Base")
                .field(PUBLIC | STATIC | VOLATILE, "current", "LBase;")
                .method(PUBLIC, "value", "()I", code -> code.op(ICONST_1)).bytes());
        Class<?> first = skipsAGeneration ? loader.define(new ClassBuilder("Child", "Base").bytes()) : base;
        Class<?> reader = loader.define(new ClassBuilder("Reader", "java.lang.Object", IntSupplier.class.getName())
                .method(PUBLIC, "getAsInt", "()I", code -> {
                    code.field(GETSTATIC, "Base", "current", "LBase;");
                    code.invoke(INVOKEVIRTUAL, "Base", "value", "()I");
                }).bytes());
        Field current = base.getField("current");
        current.set(null, ByteLoader.instantiate(first, base));
        byte[] overriding = new ClassBuilder("Overriding", first.getName())
                .method(PUBLIC, "value", "()I", code -> code.op(ICONST_2)).bytes();
        return new Assumption(ByteLoader.instantiate(reader, IntSupplier.class),
                () -> current.set(null, ByteLoader.instantiate(loader.define(overriding), base)));
    }
}
