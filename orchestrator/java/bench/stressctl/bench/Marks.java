package stressctl.bench;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;

/** Reads the annotations that this package and JMH's both have, in JMH's terms. */
final class Marks {
    private Marks() {}

    static boolean isBenchmark(Method method) {
        return method.isAnnotationPresent(Benchmark.class) || isJmhBenchmark(method);
    }

    static boolean isJmhBenchmark(Method method) {
        return method.isAnnotationPresent(org.openjdk.jmh.annotations.Benchmark.class);
    }

    static boolean isParameter(AnnotatedElement field) {
        return field.isAnnotationPresent(Param.class)
                || field.isAnnotationPresent(org.openjdk.jmh.annotations.Param.class);
    }

    /** Null unless the class is a state. */
    static Scope scope(Class<?> type) {
        State ours = type.getAnnotation(State.class);
        org.openjdk.jmh.annotations.State jmhs = type.getAnnotation(org.openjdk.jmh.annotations.State.class);
        return ours != null ? Scope.valueOf(ours.value().name()) : jmhs != null ? jmhs.value() : null;
    }

    /** Null unless the method is a set-up. */
    static Level setUpLevel(Method method) {
        Setup ours = method.getAnnotation(Setup.class);
        org.openjdk.jmh.annotations.Setup jmhs = method.getAnnotation(org.openjdk.jmh.annotations.Setup.class);
        return ours != null ? Level.valueOf(ours.value().name()) : jmhs != null ? jmhs.value() : null;
    }

    /** Null unless the method is a tear-down. */
    static Level tearDownLevel(Method method) {
        TearDown ours = method.getAnnotation(TearDown.class);
        org.openjdk.jmh.annotations.TearDown jmhs = method.getAnnotation(org.openjdk.jmh.annotations.TearDown.class);
        return ours != null ? Level.valueOf(ours.value().name()) : jmhs != null ? jmhs.value() : null;
    }

    /** A superclass's come first, and one class's in the order of their names. An override counts once. */
    static List<Method> methods(Class<?> type, Predicate<Method> isMarked) {
        if (type == Object.class || type == null) {
            return new ArrayList<>();
        }
        List<Method> methods = methods(type.getSuperclass(), isMarked);
        Map<String, Method> own = new TreeMap<>();
        for (Method method : type.getDeclaredMethods()) {
            if (isMarked.test(method) && !method.isBridge()) {
                own.put(method.getName() + "(" + Arrays.toString(method.getParameterTypes()), method);
            }
        }
        for (Method method : own.values()) {
            int overridden = indexOfOverridden(method, methods);
            if (overridden < 0) {
                methods.add(method);
            } else {
                methods.set(overridden, method);
            }
        }
        return methods;
    }

    private static int indexOfOverridden(Method method, List<Method> inherited) {
        for (int i = 0; i < inherited.size(); i++) {
            Method other = inherited.get(i);
            if (!Modifier.isPrivate(other.getModifiers())
                    && !Modifier.isStatic(other.getModifiers())
                    && other.getName().equals(method.getName())
                    && Arrays.equals(other.getParameterTypes(), method.getParameterTypes())) {
                return i;
            }
        }
        return -1;
    }
}
