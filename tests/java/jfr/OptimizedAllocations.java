package jfr;

import checks.Check;
import compiler.Jit;
import java.lang.reflect.Method;
import java.util.List;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedObject;

/** With a sampling interval of 1, level 4 code reports each of its allocations, and stays at level 4. */
public final class OptimizedAllocations {
    static final String OF_INSTANCES = "jdk.OptoInstanceObjectAllocation";
    static final String OF_ARRAYS = "jdk.OptoArrayObjectAllocation";

    private static final int CALLS = 10;
    private static final int LENGTH = 3 * 1024;
    private static final int ARRAY_SIZE_MARKER = 0x1111baba;

    private static Object array;
    private static Object instance;

    private record Cell(byte content) {}

    private OptimizedAllocations() {}

    static void allocate(int length, byte content) {
        array = new Cell[length];
        instance = new Cell(content);
    }

    private static void checkEvents(List<RecordedEvent> all, String name, Object sample) {
        Class<?> type = sample.getClass();
        List<RecordedEvent> events = Recordings.naming("objectClass", type, all);
        Check.equal(CALLS, events.size(), "the number of events for " + type.getName());
        long size = Jit.VM.getObjectSize(sample);
        for (RecordedEvent event : events) {
            Check.alike(name, event.getEventType().getName(), "the event for " + type.getName());
            RecordedClass recorded = event.getClass("objectClass");
            for (RecordedObject holder : List.of(event, recorded)) {
                Check.alike(type.isArray(), holder.getBoolean("isArray"), "whether it is an array");
                Check.equal(type.isArray() ? ARRAY_SIZE_MARKER : size, holder.getInt("objectSize"), "the size");
            }
            Check.equal(size, event.getLong("allocationSize"), "the real size");
            RecordedFrame top = Recordings.top(event);
            Check.alike("allocate", top.getMethod().getName(), "the top frame's method");
            Check.alike("JIT compiled", top.getType(), "the top frame's type");
            Check.that(top.getLineNumber() > 0, "the top frame has a line");
            // Where javac puts `anewarray` and `new`.
            Check.equal(type.isArray() ? 1 : 7, top.getBytecodeIndex(), "the top frame's bytecode index");
        }
    }

    public static void main(String[] args) throws Throwable {
        Method subject = Jit.method(OptimizedAllocations.class, "allocate");
        allocate(LENGTH, (byte) 0x66);
        Jit.compile(subject, Jit.OPTIMIZED);

        List<RecordedEvent> events = Recordings.during(() -> {
            for (int call = 0; call < CALLS; call++) {
                allocate(LENGTH, (byte) 0x66);
                Jit.VM.youngGC();
                Check.equal(Jit.OPTIMIZED, Jit.level(subject), "the level after call " + call);
            }
        }, OF_INSTANCES, OF_ARRAYS);

        checkEvents(events, OF_INSTANCES, instance);
        checkEvents(events, OF_ARRAYS, array);
    }
}
