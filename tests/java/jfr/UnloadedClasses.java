package jfr;

import bytecode.ByteLoader;
import checks.Await;
import checks.Check;
import java.lang.ref.WeakReference;
import java.util.List;
import jdk.jfr.Event;
import jdk.jfr.consumer.RecordedClassLoader;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;

/** A recording keeps no class loaded, and its events still describe the classes that went, each as its own. */
public final class UnloadedClasses {
    private static final int ROUNDS = 6;

    public static final class First extends Event implements Runnable {
        Class<?> type = getClass();

        @Override
        public void run() {
            commit();
        }
    }

    /** Its metadata fits exactly where that of the first lay. */
    public static final class Other extends Event implements Runnable {
        Class<?> type = getClass();

        @Override
        public void run() {
            commit();
        }
    }

    private UnloadedClasses() {}

    private static WeakReference<Class<?>> commitFromCopy(Class<?> template) throws ReflectiveOperationException {
        Class<?> copy = ByteLoader.copyOf(template);
        ByteLoader.instantiate(copy, Runnable.class).run();
        return new WeakReference<>(copy);
    }

    public static void main(String[] args) throws Throwable {
        List<RecordedEvent> events = Recordings.during(() -> {
            for (int round = 0; round < ROUNDS; round++) {
                Class<?> template = round % 2 == 0 ? First.class : Other.class;
                Await.cleared("the copy is unloaded", List.of(commitFromCopy(template)));
            }
        });

        Check.equal(ROUNDS, events.size(), "the number of events");
        for (RecordedEvent event : events) {
            RecordedMethod method = Recordings.top(event).getMethod();
            Check.alike("run", method.getName(), "the top frame");
            Check.alike(event.getEventType().getName(), method.getType().getName(), "the top frame's class");
            Check.equal(method.getType().getId(), event.getClass("type").getId(), "the id of the class in the field");
            RecordedClassLoader loader = method.getType().getClassLoader();
            Check.alike(ByteLoader.class.getName(), loader.getType().getName(), "its loader");
            Check.that(loader.getId() > loader.getType().getClassLoader().getId(), "a later loader has a higher id");
        }
        Check.equal(ROUNDS, events.stream().map(it -> it.getClass("type").getId()).distinct().count(), "class ids");
    }
}
