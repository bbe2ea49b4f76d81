package mlvm;

import static bytecode.Opcode.GETSTATIC;
import static bytecode.Opcode.INVOKESTATIC;
import static java.lang.reflect.Modifier.FINAL;
import static java.lang.reflect.Modifier.PRIVATE;
import static java.lang.reflect.Modifier.PUBLIC;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import checks.Check;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.reflect.Field;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/** Only a hidden class that joins the nest reaches the host's private members, and its final fields stay final. */
public final class HiddenNestmates {
    private static final String HOST = "mlvm/HiddenNestmates";

    private static int secret;

    private HiddenNestmates() {}

    private static int twice(int value) {
        return 2 * value;
    }

    private static IntSupplier define(ClassOption... options) throws ReflectiveOperationException {
        byte[] bytes = new ClassBuilder("mlvm.Guest", "java.lang.Object", IntSupplier.class.getName())
                .field(PRIVATE | FINAL, "fixed", "I")
                .method(PUBLIC, "getAsInt", "()I", code -> {
                    code.field(GETSTATIC, HOST, "secret", "I");
                    code.invoke(INVOKESTATIC, HOST, "twice", "(I)I");
                }).bytes();
        return ByteLoader.instantiate(
                MethodHandles.lookup().defineHiddenClass(bytes, true, options).lookupClass(), IntSupplier.class);
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(500).repeat(random -> {
            IntSupplier mate = define(ClassOption.NESTMATE);
            IntSupplier outsider = define();
            Check.same(HiddenNestmates.class, mate.getClass().getNestHost(), "a nestmate's host");
            Check.same(outsider.getClass(), outsider.getClass().getNestHost(), "an outsider's host");
            Check.equal(
                    1, HiddenNestmates.class.getNestMembers().length, "listed members, which leave out hidden ones");
            for (int i = 0; i < 300; i++) {
                secret = random.nextInt();
                Check.equal(twice(secret), mate.getAsInt(), "what the nestmate computes");
            }
            Check.fails(IllegalAccessError.class, "an outsider", outsider::getAsInt);

            Field fixed = mate.getClass().getDeclaredField("fixed");
            fixed.setAccessible(true);
            Check.fails(IllegalAccessException.class, "a hidden class's final field", () -> fixed.setInt(mate, 1));
            Check.fails(IllegalArgumentException.class, "a class of another package",
                    () -> MethodHandles.lookup().defineHiddenClass(new ClassBuilder("abroad.Guest").bytes(), true));
        });
    }
}
