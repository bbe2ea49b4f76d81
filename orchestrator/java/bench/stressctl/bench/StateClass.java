package stressctl.bench;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.openjdk.jmh.annotations.Scope;

/** A class whose instances a benchmark works on: its scope, its parameters, and its set-up and tear-down. */
final class StateClass {
    final Class<?> type;
    final Scope scope;
    final List<Field> parameters = new ArrayList<>();
    /** Its set-ups and tear-downs of all levels, in the order in which they run. */
    final List<Method> fixtures;
    private final Settings settings;

    StateClass(Class<?> type, Settings settings) {
        this.type = type;
        this.settings = settings;
        boolean isJmh = settings.subject.isJmh;
        Scope declared = Marks.scope(type);
        scope = declared != null ? declared : isJmh ? Scope.Thread : Scope.Benchmark;
        Predicate<Method> isFixture = method -> Marks.setUpLevel(method) != null || Marks.tearDownLevel(method) != null;
        fixtures = Marks.methods(type, isFixture);
        if (isJmh) {
            // JMH promises no order, but has this one, and benchmarks have come to rely on it.
            fixtures.sort(Comparator.comparing(it -> it.getDeclaringClass().getCanonicalName() + "." + it.getName()));
        }
        for (Method fixture : fixtures) {
            fixture.setAccessible(true);
        }
        for (Class<?> owner = type; owner != Object.class && owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (Marks.isParameter(field)) {
                    field.setAccessible(true);
                    parameters.add(field);
                }
            }
        }
    }

    /** An instance with its parameters. A field without a value keeps the one that it was initialized to. */
    Object create() throws Throwable {
        // Only JMH's benchmarks are written for a getClass() that is not their own.
        Object instance = settings.subject.isJmh ? Padding.create(type) : Padding.createExactly(type);
        for (Field field : parameters) {
            String value = settings.getParam(field.getName());
            if (value != null) {
                field.set(instance, Parameter.parse(field, value));
            }
        }
        return instance;
    }
}
