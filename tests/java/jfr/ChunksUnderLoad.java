package jfr;

import checks.Check;
import checks.Together;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import jdk.jfr.Event;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;

/** While threads commit and chunks end under them, no event is lost, doubled or parted from its constants. */
public final class ChunksUnderLoad {
    private static final int WRITERS = 4;
    private static final int EVENTS = 40_000;
    private static final int EVENTS_IN_A_CHUNK = 2_000;
    private static final List<Class<?>> TYPES = List.of(String.class, int[].class, Work.class);

    static final class Work extends Event {
        int number;
        Class<?> type;
    }

    private ChunksUnderLoad() {}

    private static void write(AtomicInteger next) {
        for (int number; (number = next.getAndIncrement()) < EVENTS; ) {
            Work event = new Work();
            event.number = number;
            event.type = TYPES.get(number % TYPES.size());
            event.commit();
            if (number % EVENTS_IN_A_CHUNK == 0) {
                try (Recording another = new Recording()) {
                    another.start();
                }
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        AtomicInteger next = new AtomicInteger();
        List<RecordedEvent> events = Recordings.during(() -> Together.run(WRITERS, index -> write(next)));

        Check.that(IntStream.range(0, EVENTS).boxed().toList().equals(Recordings.numbers("number", events)),
                "each of " + EVENTS + " events is there once, among " + events.size());
        for (RecordedEvent event : events) {
            Class<?> type = TYPES.get(event.getInt("number") % TYPES.size());
            Check.alike(type.getName(), event.getClass("type").getName(), "the class");
            Check.that(event.getThread().getJavaName().startsWith("part-"), "the event has its thread");
            Check.alike("write", Recordings.top(event).getMethod().getName(), "the top frame");
        }
    }
}
