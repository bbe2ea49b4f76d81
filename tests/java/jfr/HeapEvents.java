package jfr;

import checks.Check;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;

/** Allocations are reported with their class, size and place, and collections with their cause and time. */
public final class HeapEvents {
    private static final int SMALL_LENGTH = 500;
    private static final int SMALL_ARRAYS = 50_000;
    private static final int LARGE_LENGTH = 4 << 20;
    private static final int ARRAY_HEADER = 16;

    private static volatile Object sink;

    private HeapEvents() {}

    private static void allocate() {
        for (int i = 0; i < SMALL_ARRAYS; i++) {
            sink = new short[SMALL_LENGTH];
            // Immix starts a new buffer only for an object that fits in one of its lines.
            sink = new short[1];
        }
        sink = new float[LARGE_LENGTH];
    }

    private static void allocations() throws Throwable {
        String inside = "jdk.ObjectAllocationInNewTLAB";
        String outside = "jdk.ObjectAllocationOutsideTLAB";
        String sample = "jdk.ObjectAllocationSample";
        List<RecordedEvent> events = Recordings.during(HeapEvents::allocate, inside, outside);
        RecordedEvent large =
                Recordings.only("the large array", Recordings.naming("objectClass", float[].class, events));
        Check.equal(ARRAY_HEADER + 4L * LARGE_LENGTH, large.getLong("allocationSize"), "its size");
        Check.alike(List.of("allocate"), Recordings.callers(large, 1), "its place");
        RecordedEvent small = Recordings.naming("objectClass", short[].class, Recordings.named(inside, events)).get(0);
        Check.that(small.getLong("tlabSize") >= small.getLong("allocationSize"), "an object fits in its buffer");

        events = Recordings.naming("objectClass", short[].class, Recordings.during(HeapEvents::allocate, sample));
        // On HotSpot the first also weighs what the thread had allocated before the recording.
        long weight = events.stream()
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .skip(1)
                .mapToLong(event -> event.getLong("weight"))
                .sum();
        double share = weight / (2.0 * SMALL_LENGTH * SMALL_ARRAYS);
        Check.that(share > 0.5 && share < 2, "the weights add up to what was allocated, not " + share + " of it");
    }

    private static void collections() throws Throwable {
        Instant before = Instant.now();
        List<RecordedEvent> events =
                Recordings.during(System::gc, "jdk.GarbageCollection", "jdk.GCHeapSummary", "jdk.SystemGC");
        RecordedEvent request = Recordings.only("the request", Recordings.named("jdk.SystemGC", events));
        Check.alike(List.of("gc"), Recordings.callers(request, 1), "the caller");
        RecordedEvent collection = Recordings.named("jdk.GarbageCollection", events).stream()
                .filter(event -> event.getString("cause").equals("System.gc()"))
                .reduce((first, second) -> first.getInt("gcId") > second.getInt("gcId") ? first : second)
                .orElseThrow();
        Check.that(collection.getEndTime().isAfter(before.minusSeconds(1)), "the time is the wall clock's");
        Check.that(collection.getDuration("sumOfPauses").toNanos() > 0, "the collection has a pause");
        List<String> summaries = Recordings.named("jdk.GCHeapSummary", events).stream()
                .filter(event -> event.getInt("gcId") == collection.getInt("gcId") && event.getLong("heapUsed") > 0)
                .map(event -> event.getString("when"))
                .sorted()
                .toList();
        Check.alike(List.of("After GC", "Before GC"), summaries, "the collection's summaries");
    }

    public static void main(String[] args) throws Throwable {
        allocations();
        collections();
    }
}
