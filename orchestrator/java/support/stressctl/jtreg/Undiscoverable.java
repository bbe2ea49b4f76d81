package stressctl.jtreg;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/**
 * Fails the tests that JUnit Jupiter would pass over for the way they are declared. From version 5.13 on JUnit reports
 * them itself; earlier versions say nothing, and the class passes without them.
 */
final class Undiscoverable {
    private static final String JUPITER = "org.junit.jupiter.api.";

    private Undiscoverable() {}

    static void report(Class<?> test, Methods methods) {
        for (Class<?> owner = test; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                String flaw = method.isSynthetic() ? null : flaw(method);
                if (flaw != null) {
                    fail(test, method.getName(), flaw, methods);
                }
            }
        }
        for (Class<?> inner : test.getDeclaredClasses()) {
            if (!has(inner, "Nested")) {
                continue;
            }
            if ((inner.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) != 0) {
                fail(inner, "<class>", "is @Nested, but private or static", methods);
            } else if (!test.isAssignableFrom(inner)) {
                report(inner, methods);
            }
        }
    }

    private static String flaw(Method method) {
        boolean mustBeVoid = has(method, "Test") || has(method, "TestTemplate");
        if (!mustBeVoid && !has(method, "TestFactory")) {
            return null;
        }
        if (Modifier.isPrivate(method.getModifiers())) {
            return "is private";
        }
        if (Modifier.isStatic(method.getModifiers())) {
            return "is static";
        }
        return mustBeVoid && method.getReturnType() != void.class ? "returns a value" : null;
    }

    private static void fail(Class<?> type, String name, String flaw, Methods methods) {
        String message = "JUnit does not run " + type.getName() + "." + name + ", which " + flaw;
        methods.failed(type.getName(), name, "", 0, new IllegalStateException(message));
    }

    /** Directly, or as {@code @ParameterizedTest} has {@code @TestTemplate}. */
    private static boolean has(AnnotatedElement element, String name) {
        for (Annotation annotation : element.getAnnotations()) {
            if (annotation.annotationType().getName().equals(JUPITER + name)) {
                return true;
            }
            for (Annotation meta : annotation.annotationType().getAnnotations()) {
                if (meta.annotationType().getName().equals(JUPITER + name)) {
                    return true;
                }
            }
        }
        return false;
    }
}
