package stressctl.bench;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.openjdk.jmh.annotations.Group;
import org.openjdk.jmh.annotations.GroupThreads;

/** What a fork measures: one method, or those of a {@link Group}. */
final class Subject {
    final Class<?> owner;
    /** The method's, or the group's. */
    final String name;
    /** In the order of their names. */
    final List<Method> methods;
    /** Whether it has JMH's annotations, and so gets JMH's rules where ours differ. */
    final boolean isJmh;

    /** An empty {@code wanted} stands for the class's only benchmark. */
    Subject(Class<?> owner, String wanted) {
        Map<String, List<Method>> benchmarks = new TreeMap<>();
        for (Method method : Marks.methods(owner, Marks::isBenchmark)) {
            Group group = method.getAnnotation(Group.class);
            String key = group == null ? method.getName() : group.value();
            benchmarks.computeIfAbsent(key, absent -> new ArrayList<>()).add(method);
        }
        if (benchmarks.isEmpty()) {
            throw new IllegalArgumentException(owner.getName() + " has no @Benchmark method");
        }
        this.owner = owner;
        name = wanted.isEmpty() && benchmarks.size() == 1 ? benchmarks.keySet().iterator().next() : wanted;
        methods = benchmarks.get(name);
        if (methods == null) {
            throw new IllegalArgumentException("`bench.method` must name one @Benchmark method of " + owner.getName()
                    + ", which has " + benchmarks.keySet());
        }
        if (methods.size() > 1 && !methods.stream().allMatch(method -> method.isAnnotationPresent(Group.class))) {
            throw new IllegalArgumentException(owner.getName() + " has several benchmarks called " + name);
        }
        methods.sort(Comparator.comparing(Method::getName));
        isJmh = Marks.isJmhBenchmark(methods.get(0));
    }

    /** How many threads of a group run each method. */
    int[] subgroupSizes() {
        int[] sizes = new int[methods.size()];
        for (int i = 0; i < sizes.length; i++) {
            GroupThreads threads = methods.get(i).getAnnotation(GroupThreads.class);
            sizes[i] = threads == null ? 1 : threads.value();
        }
        return sizes;
    }
}
