package stressctl.bench;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What a fork measures: a method and its states, checked against the catalog before anything is set up. */
final class Subject {
    final Method method;
    /** The blackhole's class, the benchmark's, then those of its other arguments. */
    final List<Class<?>> slots = new ArrayList<>();
    /** For each slot but the blackhole's. */
    private final List<StateClass> states = new ArrayList<>();
    private final Map<String, String> parameters;

    /** An empty {@code name} stands for the class's only benchmark. */
    Subject(Class<?> owner, String name, Map<String, String> parameters) {
        this.parameters = parameters;
        method = choose(owner, name);
        slots.add(Blackhole.class);
        slots.add(owner);
        for (Class<?> argument : method.getParameterTypes()) {
            if (slots.contains(argument)) {
                continue;
            }
            if (!argument.isAnnotationPresent(State.class)) {
                throw new IllegalArgumentException(
                        method.getName() + " takes " + argument.getName() + ", which is no @State or Blackhole");
            }
            slots.add(argument);
        }
        if (slots.size() > Loop.SLOTS) {
            throw new IllegalArgumentException(method.getName() + " takes more than " + (Loop.SLOTS - 2) + " states");
        }
        for (Class<?> type : slots.subList(1, slots.size())) {
            states.add(new StateClass(type));
        }
        checkParameters();
    }

    private static Method choose(Class<?> owner, String name) {
        List<String> names = new ArrayList<>();
        List<Method> matches = new ArrayList<>();
        for (Method candidate : StateClass.methods(owner, Benchmark.class)) {
            names.add(candidate.getName());
            if (name.isEmpty() || candidate.getName().equals(name)) {
                matches.add(candidate);
            }
        }
        if (matches.size() == 1) {
            return matches.get(0);
        }
        throw new IllegalArgumentException(names.isEmpty()
                ? owner.getName() + " has no @Benchmark method"
                : "`bench.method` must name one @Benchmark method of " + owner.getName() + ", which has " + names);
    }

    private void checkParameters() {
        Set<String> declared = new TreeSet<>();
        for (StateClass state : states) {
            for (Field field : state.parameters) {
                declared.add(field.getName());
            }
        }
        for (String name : parameters.keySet()) {
            if (!declared.contains(name)) {
                throw new IllegalArgumentException("no @Param field is called " + name + "; there are " + declared);
            }
        }
    }

    /** Puts the states of one scope into their slots, ready for the trial. */
    void create(Scope scope, Object[] objects) throws Throwable {
        for (int i = 0; i < states.size(); i++) {
            if (states.get(i).scope == scope) {
                objects[i + 1] = states.get(i).create(parameters);
            }
        }
    }

    void setUpIteration(Scope scope, Object[] objects) throws Throwable {
        for (int i = 0; i < states.size(); i++) {
            if (states.get(i).scope == scope) {
                states.get(i).setUp(objects[i + 1], Level.Iteration);
            }
        }
    }

    void tearDown(Scope scope, Object[] objects, Level level) throws Throwable {
        for (int i = states.size() - 1; i >= 0; i--) {
            if (states.get(i).scope == scope) {
                states.get(i).tearDown(objects[i + 1], level);
            }
        }
    }
}
