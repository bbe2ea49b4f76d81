package stressctl.bench;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Scope;

/** A public field or getter of a state with {@link AuxCounters}. */
final class Counter {
    final String name;
    final AuxCounters.Type type;
    private final Instance instance;
    private final Member member;

    private Counter(Instance instance, AuxCounters.Type type, Member member, Class<?> valueType) {
        if (!Number.class.isAssignableFrom(MethodType.methodType(valueType).wrap().returnType())) {
            throw new IllegalArgumentException("@AuxCounters: " + member.getName() + " is public, but not a number");
        }
        this.name = member.getName();
        this.type = type;
        this.instance = instance;
        this.member = member;
    }

    static List<Counter> of(Instance instance) {
        Class<?> state = instance.stateClass.type;
        AuxCounters mark = state.getAnnotation(AuxCounters.class);
        List<Counter> counters = new ArrayList<>();
        if (mark == null) {
            return counters;
        }
        if (instance.stateClass.scope != Scope.Thread) {
            throw new IllegalArgumentException("@AuxCounters needs Scope.Thread, which " + state.getName() + " lacks");
        }
        for (Field field : state.getDeclaredFields()) {
            if (Modifier.isPublic(field.getModifiers())) {
                field.setAccessible(true);
                counters.add(new Counter(instance, mark.value(), field, field.getType()));
            }
        }
        for (Method method : state.getDeclaredMethods()) {
            boolean isGetter = method.getReturnType() != void.class && method.getParameterCount() == 0;
            if (Modifier.isPublic(method.getModifiers()) && isGetter && !Marks.isBenchmark(method)) {
                method.setAccessible(true);
                counters.add(new Counter(instance, mark.value(), method, method.getReturnType()));
            }
        }
        counters.sort(Comparator.comparing(counter -> counter.name));
        return counters;
    }

    void reset() throws Throwable {
        if (member instanceof Field && !Modifier.isFinal(member.getModifiers())) {
            ((Field) member).set(instance.object(), Parameter.parse((Field) member, "0"));
        }
    }

    double read() throws Throwable {
        Object state = instance.object();
        Object value = member instanceof Field ? ((Field) member).get(state) : ((Method) member).invoke(state);
        return ((Number) value).doubleValue();
    }
}
