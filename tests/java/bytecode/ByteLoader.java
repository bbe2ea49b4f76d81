package bytecode;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.ProtectionDomain;

/** A class loader that is handed its classes, and leaves every other name to the test's loader. */
public class ByteLoader extends ClassLoader {
    public ByteLoader() {
        super(ByteLoader.class.getClassLoader());
    }

    public static byte[] bytesOf(Class<?> template) {
        try (InputStream file = template.getResourceAsStream("/" + template.getName().replace('.', '/') + ".class")) {
            return file.readAllBytes();
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    /** The class once more, in a loader of its own: not initialized, not profiled, and blind to its package. */
    public static Class<?> copyOf(Class<?> template) {
        return new ByteLoader().define(bytesOf(template));
    }

    public static <T> T instantiate(Class<?> type, Class<T> as) throws ReflectiveOperationException {
        return as.cast(type.getConstructor().newInstance());
    }

    public Class<?> define(byte[] bytes) {
        return define(bytes, null);
    }

    public Class<?> define(byte[] bytes, ProtectionDomain domain) {
        return defineClass(null, bytes, 0, bytes.length, domain);
    }
}
