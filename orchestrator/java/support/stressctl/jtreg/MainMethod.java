package stressctl.jtreg;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** A call that starts a test, ready to be made. */
public final class MainMethod {
    /** The first release whose launcher takes instance, non-public and argumentless main methods without a preview. */
    private static final int FLEXIBLE_SINCE = 25;

    public final Method method;
    /** Null for a static method. */
    public final Object receiver;
    public final Object[] arguments;

    MainMethod(Method method, Object receiver, Object... arguments) {
        this.method = method;
        this.receiver = receiver;
        this.arguments = arguments;
    }

    /** Chooses as this VM's launcher does (JLS 12.1.4). */
    static MainMethod of(Class<?> type, String[] words) throws ReflectiveOperationException {
        if (!isFlexible()) {
            Method main = type.getMethod("main", String[].class);
            if (!Modifier.isStatic(main.getModifiers())) {
                throw new NoSuchMethodException(type.getName() + ".main is not static");
            }
            return new MainMethod(main, null, (Object) words);
        }
        Method main = find(type, String[].class);
        if (main == null) {
            main = find(type);
        }
        if (main == null) {
            throw new NoSuchMethodException(type.getName() + " has neither main(String[]) nor main()");
        }
        main.setAccessible(true);
        Object receiver = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            receiver = constructor.newInstance();
        }
        Object[] arguments = main.getParameterCount() == 0 ? new Object[0] : new Object[] {words};
        return new MainMethod(main, receiver, arguments);
    }

    /** The version is "1.8" on JDK 8, and a whole number since. */
    private static boolean isFlexible() {
        String version = System.getProperty("java.specification.version");
        return version.indexOf('.') < 0 && Integer.parseInt(version) >= FLEXIBLE_SINCE;
    }

    /** Public methods come first: asking for the others loads the types in all of their signatures. */
    private static Method find(Class<?> type, Class<?>... parameters) {
        try {
            return ifCandidate(type.getMethod("main", parameters));
        } catch (NoSuchMethodException notPublic) {
            for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
                try {
                    return ifCandidate(owner.getDeclaredMethod("main", parameters));
                } catch (NoSuchMethodException notHere) {
                    continue;
                }
            }
            return null;
        }
    }

    private static Method ifCandidate(Method main) {
        return main.getReturnType() == void.class && !Modifier.isPrivate(main.getModifiers()) ? main : null;
    }
}
