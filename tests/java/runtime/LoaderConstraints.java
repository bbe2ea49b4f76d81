package runtime;

import static bytecode.Opcode.ACONST_NULL;
import static bytecode.Opcode.GETSTATIC;
import static bytecode.Opcode.INVOKESTATIC;
import static java.lang.reflect.Modifier.PUBLIC;
import static java.lang.reflect.Modifier.STATIC;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import bytecode.Code;
import checks.Check;
import checks.Garbage;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.function.Consumer;
import stressctl.Stresser;

/** Two loaders that pass a type between them must agree on it, whichever of them loads it first (JVMS 5.3.4). */
public final class LoaderConstraints {
    /** Takes from the provider whatever it has not been given itself. */
    private static final class ClientLoader extends ByteLoader {
        private final ClassLoader provider;

        ClientLoader(ClassLoader provider) {
            this.provider = provider;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return provider.loadClass(name);
        }
    }

    private static final byte[] TOKEN = new ClassBuilder("Token").bytes();
    private static final byte[] SERVICE = new ClassBuilder("Service")
            .field(PUBLIC | STATIC, "token", "LToken;")
            .staticMethod("make", "()LToken;", code -> code.op(ACONST_NULL))
            .method(PUBLIC, "take", "(LToken;)V", code -> {}).bytes();
    private static final Map<String, byte[]> CLIENTS = Map.of(
            "a field", using(code -> code.field(GETSTATIC, "Service", "token", "LToken;")),
            "a method", using(code -> code.invoke(INVOKESTATIC, "Service", "make", "()LToken;")),
            "an override", new ClassBuilder("Client", "Service").method(PUBLIC, "take", "(LToken;)V", code -> {})
                    .staticMethod("use", "()V", code -> {}).bytes());

    private final ByteLoader provider = new ByteLoader();
    private final ByteLoader client = new ClientLoader(provider);
    private final Class<?> token = provider.define(TOKEN);

    private LoaderConstraints() {
        provider.define(SERVICE);
    }

    private static byte[] using(Consumer<Code> access) {
        return new ClassBuilder("Client").staticMethod("use", "()V", access).bytes();
    }

    private void link(byte[] bytes) throws Throwable {
        try {
            client.define(bytes).getMethod("use").invoke(null);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }

    private static void tryEveryOrder(String through, byte[] bytes) throws Throwable {
        LoaderConstraints agreeing = new LoaderConstraints();
        agreeing.link(bytes);
        Check.same(agreeing.token, Class.forName("Token", false, agreeing.client), "the shared type");

        LoaderConstraints loadedFirst = new LoaderConstraints();
        loadedFirst.client.define(TOKEN);
        Check.fails(LinkageError.class, "linking " + through + " across two types", () -> loadedFirst.link(bytes));

        LoaderConstraints linkedFirst = new LoaderConstraints();
        linkedFirst.link(bytes);
        Check.fails(
                LinkageError.class, "a second type after linking " + through, () -> linkedFirst.client.define(TOKEN));
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(700);
        Garbage.during(stresser);
        stresser.spawn("linker", 2, random -> {
            for (Map.Entry<String, byte[]> client : CLIENTS.entrySet()) {
                tryEveryOrder(client.getKey(), client.getValue());
            }
        });
        stresser.finish();
    }
}
