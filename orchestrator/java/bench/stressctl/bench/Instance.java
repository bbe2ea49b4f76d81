package stressctl.bench;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import org.openjdk.jmh.annotations.Level;

/**
 * One object of a state. Its fixtures run on the threads that use it, since what they make may be confined to a thread:
 * the first to arrive sets it up while the others wait, and the last to leave tears it down.
 */
final class Instance {
    private static final int LEVELS = Level.values().length;

    final StateClass stateClass;
    private final boolean[] isSetUp = new boolean[LEVELS];
    private final int[] departures = new int[LEVELS];
    private int users;
    private Object object;
    private Throwable failure;

    /** A fixture, with the arguments that one thread gives it. */
    static final class Call {
        final Method method;
        final Object[] arguments;

        Call(Method method, Object[] arguments) {
            this.method = method;
            this.arguments = arguments;
        }
    }

    Instance(StateClass stateClass) {
        this.stateClass = stateClass;
    }

    void addUser() {
        users++;
    }

    synchronized Object object() throws Throwable {
        if (object == null) {
            object = stateClass.create();
        }
        return object;
    }

    synchronized void setUp(Level level, List<Call> calls) throws Throwable {
        if (failure != null) {
            throw failure;
        }
        if (!isSetUp[level.ordinal()]) {
            isSetUp[level.ordinal()] = true;
            run(calls);
        }
    }

    /** Threads do not wait for each other around a call, so there the first to leave tears it down. */
    synchronized void tearDown(Level level, List<Call> calls) throws Throwable {
        boolean isDue = level == Level.Invocation || ++departures[level.ordinal()] % users == 0;
        if (isDue && isSetUp[level.ordinal()]) {
            isSetUp[level.ordinal()] = false;
            run(calls);
        }
    }

    private void run(List<Call> calls) throws Throwable {
        Object receiver = object();
        // By index, because an iterator would count as the benchmark's allocation.
        for (int i = 0; i < calls.size(); i++) {
            try {
                calls.get(i).method.invoke(receiver, calls.get(i).arguments);
            } catch (InvocationTargetException wrapped) {
                failure = wrapped.getCause();
                throw failure;
            }
        }
    }
}
