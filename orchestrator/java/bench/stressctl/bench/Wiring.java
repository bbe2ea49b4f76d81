package stressctl.bench;

import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;

/** One thread's states: which it has, in what order they are set up, and what each method is passed. */
final class Wiring {
    /** The parameters that are no states. */
    private static final List<Class<?>> INFRASTRUCTURE = Arrays.asList(
            Blackhole.class,
            org.openjdk.jmh.infra.Blackhole.class,
            BenchmarkParams.class,
            IterationParams.class,
            ThreadParams.class,
            Control.class);

    private final States states;
    private final ThreadParams thread;
    /** Each after those that its fixtures take. */
    private final Set<Instance> order = new LinkedHashSet<>();
    /** For each parameter an {@link Instance}, or a class of {@link #INFRASTRUCTURE}. */
    private final Map<Instance, Map<Method, Object[]>> fixtureSources = new HashMap<>();
    private final Object[] operationSources;
    private final Deque<Class<?>> path = new ArrayDeque<>();

    /** One level's fixtures, ready to be called. */
    static final class Fixtures {
        private final Level level;
        private final List<Instance> instances = new ArrayList<>();
        private final List<List<Instance.Call>> setUps = new ArrayList<>();
        private final List<List<Instance.Call>> tearDowns = new ArrayList<>();

        private Fixtures(Level level) {
            this.level = level;
        }

        boolean isEmpty() {
            return instances.isEmpty();
        }

        void setUp() throws Throwable {
            for (int i = 0; i < instances.size(); i++) {
                instances.get(i).setUp(level, setUps.get(i));
            }
        }

        void tearDown() throws Throwable {
            for (int i = instances.size() - 1; i >= 0; i--) {
                instances.get(i).tearDown(level, tearDowns.get(i));
            }
        }
    }

    Wiring(Subject subject, Method method, States states, ThreadParams thread) {
        this.states = states;
        this.thread = thread;
        List<Class<?>> types = new ArrayList<>(Arrays.asList(Blackhole.class, subject.owner));
        for (Class<?> type : method.getParameterTypes()) {
            types.add(type == subject.owner ? type : checked(method, type));
        }
        operationSources = types.stream().map(this::source).toArray();
        for (Instance root : rootsInOrder(subject)) {
            add(root);
        }
        order.forEach(Instance::addUser);
    }

    /** JMH sets up the owner and then the arguments from the right. Our own order has the shared states first. */
    private List<Instance> rootsInOrder(Subject subject) {
        List<Instance> roots = new ArrayList<>();
        for (Object source : operationSources) {
            if (source instanceof Instance) {
                roots.add((Instance) source);
            }
        }
        if (subject.isJmh) {
            Collections.reverse(roots.subList(1, roots.size()));
        } else {
            roots.sort(Comparator.comparing(root -> root.stateClass.scope == Scope.Thread));
        }
        return roots;
    }

    private void add(Instance instance) {
        Class<?> type = instance.stateClass.type;
        if (path.contains(type)) {
            throw new IllegalArgumentException("the state " + type.getName() + " depends on itself");
        }
        if (order.contains(instance)) {
            return;
        }
        path.push(type);
        Map<Method, Object[]> byFixture = new HashMap<>();
        for (Method fixture : instance.stateClass.fixtures) {
            Object[] sources = Arrays.stream(fixture.getParameterTypes())
                    .map(parameter -> source(checked(fixture, parameter)))
                    .toArray();
            for (Object source : sources) {
                if (source instanceof Instance) {
                    add((Instance) source);
                }
            }
            byFixture.put(fixture, sources);
        }
        path.pop();
        fixtureSources.put(instance, byFixture);
        order.add(instance);
    }

    private static Class<?> checked(Method method, Class<?> parameter) {
        if (!INFRASTRUCTURE.contains(parameter) && Marks.scope(parameter) == null) {
            throw new IllegalArgumentException(
                    method.getName() + " takes " + parameter.getName() + ", which is no @State or Blackhole");
        }
        return parameter;
    }

    private Object source(Class<?> type) {
        return INFRASTRUCTURE.contains(type) ? type : states.instanceFor(thread, type);
    }

    Set<Instance> instances() {
        return order;
    }

    /** Makes each state and sets it up, before the constructor of the next runs. */
    void beginTrial(Object[] infrastructure) throws Throwable {
        for (Instance instance : order) {
            instance.object();
            instance.setUp(Level.Trial, calls(instance, Marks::setUpLevel, Level.Trial, infrastructure));
        }
    }

    /** What {@link Operation} takes. {@code infrastructure} has an object of each of those classes. */
    Object[] objects(Object[] infrastructure) throws Throwable {
        return arguments(operationSources, infrastructure);
    }

    Fixtures fixtures(Level level, Object[] infrastructure) throws Throwable {
        Fixtures fixtures = new Fixtures(level);
        for (Instance instance : order) {
            List<Instance.Call> setUps = calls(instance, Marks::setUpLevel, level, infrastructure);
            List<Instance.Call> tearDowns = calls(instance, Marks::tearDownLevel, level, infrastructure);
            if (!setUps.isEmpty() || !tearDowns.isEmpty()) {
                fixtures.instances.add(instance);
                fixtures.setUps.add(setUps);
                fixtures.tearDowns.add(tearDowns);
            }
        }
        return fixtures;
    }

    private List<Instance.Call> calls(
            Instance instance, Function<Method, Level> levelOf, Level level, Object[] infrastructure) throws Throwable {
        List<Instance.Call> calls = new ArrayList<>();
        for (Method fixture : instance.stateClass.fixtures) {
            if (levelOf.apply(fixture) == level) {
                Object[] sources = fixtureSources.get(instance).get(fixture);
                calls.add(new Instance.Call(fixture, arguments(sources, infrastructure)));
            }
        }
        return calls;
    }

    private static Object[] arguments(Object[] sources, Object[] infrastructure) throws Throwable {
        Object[] arguments = new Object[sources.length];
        for (int i = 0; i < sources.length; i++) {
            if (sources[i] instanceof Instance) {
                arguments[i] = ((Instance) sources[i]).object();
            } else {
                Class<?> wanted = (Class<?>) sources[i];
                arguments[i] = Arrays.stream(infrastructure).filter(wanted::isInstance).findAny().get();
            }
        }
        return arguments;
    }
}
