import java.io.IOException;
import java.io.InputStream;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.security.Permission;
import java.security.Security;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;

/** The errors at the borders of loaders, modules and the packages that a security manager guards, word for word. */
public class LoaderBoundaries {
    public static class Token {}

    public interface Taker {
        void take(Token token);
    }

    public static class Issuer {
        public static Token[] spare;

        public Token issue() { return new Token(); }
    }

    public static class Caller {
        public Caller() { new Issuer().issue(); }
    }

    public static class Reader {
        public Reader() { Issuer.spare = null; }
    }

    public static class Overrider extends Issuer {
        @Override
        public Token issue() { return null; }
    }

    public static class Implementer implements Taker {
        @Override
        public void take(Token token) {}
    }

    public static class Zipper {
        public Zipper() { new CRC32(); }
    }

    /** Defines its own {@link Token} and its own copy of one user. */
    static class Rival extends ClassLoader {
        final String user;

        Rival(Class<?> user) {
            super("rival", LoaderBoundaries.class.getClassLoader());
            this.user = user.getName();
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.equals(user) && !name.equals(Token.class.getName())) {
                return super.loadClass(name, resolve);
            }
            try (InputStream in = getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        String use() throws ReflectiveOperationException {
            return loadClass(user).getConstructor().newInstance().getClass().getName();
        }

        Class<?> token() throws ClassNotFoundException {
            return loadClass(Token.class.getName());
        }
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception | LinkageError e) {
            outcome = e.getCause() == null ? e : e.getCause();
        }
        System.out.println(label + ": " + outcome.toString().replaceAll("@[0-9a-f]+", "@"));
    }

    static void constraints() {
        Rival forgetful = new Rival(Caller.class);
        show("defined twice", () -> List.of(forgetful.token(), forgetful.token()));
        for (Class<?> user : List.of(Caller.class, Reader.class, Overrider.class, Implementer.class)) {
            Rival early = new Rival(user);
            show("loaded, then linked", () -> early.token() + early.use());
            Rival late = new Rival(user);
            show("linked, then loaded", () -> late.use() + late.token());
        }
    }

    static Object defineModule(ClassLoader loader, String name, String packageName) {
        ModuleDescriptor descriptor = ModuleDescriptor.newModule(name).exports(packageName).build();
        ModuleReference reference = new ModuleReference(descriptor, null) {
            @Override
            public ModuleReader open() throws IOException { throw new IOException("the module has no content"); }
        };
        ModuleFinder finder = new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String wanted) { return Optional.of(reference).filter(r -> wanted.equals(name)); }

            @Override
            public Set<ModuleReference> findAll() { return Set.of(reference); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of(name));
        return ModuleLayer.boot().defineModules(configuration, module -> loader).modules();
    }

    static void modules() {
        Rival loader = new Rival(Caller.class);
        show("new module", () -> defineModule(loader, "first", "a.b"));
        show("same name", () -> defineModule(loader, "first", "a.c"));
        show("same package", () -> defineModule(loader, "second", "a.b"));
        show("reserved package", () -> defineModule(loader, "third", "java.own"));
        show("boot package", () -> String.class.getPackage());
    }

    @SuppressWarnings("removal")
    static void guardedPackages() {
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(Permission permission) {}

            @Override
            public void checkPackageAccess(String name) {
                if (name.equals("java.util.zip") || name.equals("sun.security.smartcardio")) {
                    throw new SecurityException("no " + name);
                }
            }
        });
        show("by resolution", new Rival(Zipper.class)::use);
        show("by name", () -> Class.forName("java.util.zip.Adler32"));
        show("within a domain", () -> Security.getProvider("SunPCSC").getName());
        show("another package", () -> Class.forName("java.util.BitSet"));
    }

    public static void main(String[] args) {
        constraints();
        modules();
        // Later libraries have no security manager, or need a flag for it.
        if (Runtime.version().feature() < 21) {
            guardedPackages();
        }
    }
}
