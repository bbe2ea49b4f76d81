package mlvm;

import static bytecode.Opcode.INVOKESTATIC;
import static java.lang.invoke.MethodType.methodType;
import static java.lang.reflect.Modifier.FINAL;
import static java.lang.reflect.Modifier.PRIVATE;
import static java.lang.reflect.Modifier.PROTECTED;
import static java.lang.reflect.Modifier.PUBLIC;
import static java.lang.reflect.Modifier.STATIC;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import checks.Check;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import stressctl.Stresser;

/**
 * A lookup finds exactly the members that its class could name, with the exception that the API specifies for the
 * rest.
 */
public final class LookupAccess {
    private static final MethodType TYPE = methodType(int.class);
    /** From the most open to the least. */
    private static final int[] ACCESS = {PUBLIC, PROTECTED, 0, PRIVATE};

    private LookupAccess() {}

    private static ClassBuilder withLookup(String name, String superclass) {
        String descriptor = methodType(Lookup.class).descriptorString();
        return new ClassBuilder(name, superclass).staticMethod("lookup", descriptor, code ->
                code.invoke(INVOKESTATIC, "java/lang/invoke/MethodHandles", "lookup", descriptor));
    }

    private static Lookup define(ByteLoader loader, ClassBuilder builder) throws ReflectiveOperationException {
        return (Lookup) loader.define(builder.bytes()).getMethod("lookup").invoke(null);
    }

    private static void reaches(Lookup lookup, Class<?> owner, int reachable) throws Throwable {
        for (int i = 0; i < ACCESS.length; i++) {
            String name = "member" + i;
            if (i < reachable) {
                Check.equal(i, (int) lookup.findStatic(owner, name, TYPE).invokeExact(), lookup);
                Check.equal(0, (long) lookup.findStaticGetter(owner, name, long.class).invokeExact(), lookup);
            } else {
                Check.fails(IllegalAccessException.class, lookup, () -> lookup.findStatic(owner, name, TYPE));
                Check.fails(
                        IllegalAccessException.class, lookup, () -> lookup.findStaticGetter(owner, name, long.class));
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(500).repeat(random -> {
            ClassBuilder members = withLookup("home.Owner", "java.lang.Object");
            for (int i = 0; i < ACCESS.length; i++) {
                int value = i;
                members.field(ACCESS[i] | STATIC | FINAL, "member" + i, "J")
                        .method(ACCESS[i] | STATIC, "member" + i, "()I", code -> code.constant(value));
            }
            ByteLoader loader = new ByteLoader();
            Lookup own = define(loader, members);
            Class<?> owner = own.lookupClass();
            reaches(own, owner, 4);
            reaches(own.dropLookupMode(Lookup.PRIVATE), owner, 3);
            reaches(define(loader, withLookup("home.Neighbour", "java.lang.Object")), owner, 3);
            reaches(define(loader, withLookup("abroad.Heir", "home.Owner")), owner, 2);
            reaches(define(loader, withLookup("abroad.Stranger", "java.lang.Object")), owner, 1);
            reaches(define(new ByteLoader(), withLookup("home.Namesake", "java.lang.Object")), owner, 1);
            reaches(MethodHandles.publicLookup(), owner, 1);

            Check.fails(NoSuchMethodException.class, "another type",
                    () -> own.findStatic(owner, "member0", methodType(long.class)));
            Check.fails(NoSuchFieldException.class, "another type",
                    () -> own.findStaticGetter(owner, "member0", int.class));
            Check.fails(
                    IllegalAccessException.class, "static as virtual", () -> own.findVirtual(owner, "member0", TYPE));
            Check.fails(IllegalAccessException.class, "a final field",
                    () -> own.findStaticSetter(owner, "member0", long.class));
        });
    }
}
