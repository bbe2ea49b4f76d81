package stressctl.bench;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.infra.ThreadParams;

/** Decides which threads share which instances. None of the benchmark's code runs here. */
final class States {
    private final Settings settings;
    private final Map<Class<?>, StateClass> classes = new HashMap<>();
    /** By class, and the number of the group or thread that has it. */
    private final Map<List<Object>, Instance> instances = new HashMap<>();

    States(Settings settings) {
        this.settings = settings;
    }

    Instance instanceFor(ThreadParams thread, Class<?> type) {
        StateClass state = classes.computeIfAbsent(type, absent -> new StateClass(type, settings));
        if (state.scope == Scope.Thread && settings.subject.isJmh) {
            // In JMH, each parameter that names such a state gets an instance of its own.
            return new Instance(state);
        }
        int holder = state.scope == Scope.Thread
                ? thread.getThreadIndex()
                : state.scope == Scope.Group ? thread.getGroupIndex() : 0;
        return instances.computeIfAbsent(Arrays.asList(type, holder), absent -> new Instance(state));
    }

    /** For when all threads have their instances. */
    void checkParameters() {
        Set<String> declared = new TreeSet<>();
        for (StateClass state : classes.values()) {
            for (Field field : state.parameters) {
                declared.add(field.getName());
            }
        }
        for (String name : settings.getParamsKeys()) {
            if (!declared.contains(name)) {
                throw new IllegalArgumentException("no @Param field is called " + name + "; there are " + declared);
            }
        }
    }
}
