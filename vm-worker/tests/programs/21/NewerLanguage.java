import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Pattern switches, record patterns, and what the VM gives the newer libraries through other natives than 17's. */
public class NewerLanguage {
    sealed interface Shape permits Circle, Box, Pair, Kind {}

    record Circle(int radius) implements Shape {}

    record Box(int width, long height) implements Shape {}

    record Pair(Shape first, Shape second) implements Shape {}

    enum Kind implements Shape { EMPTY, WHOLE }

    static long size(Shape shape) {
        return switch (shape) {
            case null -> -1;
            case Circle(int radius) when radius > 50 -> radius * 3L;
            case Circle circle -> circle.radius();
            case Box(int width, long height) -> width * height;
            case Pair(Circle(var radius), Shape rest) -> radius + 2 * size(rest);
            case Pair(Shape first, Shape second) -> size(first) - size(second);
            case Kind.EMPTY -> 0;
            case Kind.WHOLE -> 1000;
        };
    }

    static Shape shape(int seed) {
        return switch (seed % 7) {
            case 0 -> null;
            case 1, 2 -> new Circle(seed % 100);
            case 3 -> new Box(seed % 13, seed % 17);
            case 4 -> Kind.values()[seed % 2];
            default -> new Pair(shape(seed / 3), shape(seed / 5));
        };
    }

    static List<String> frames(int depth) {
        if (depth > 0) {
            return frames(depth - 1);
        }
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        return walker.walk(frames -> frames.map(it -> it.getMethodName() + it.getDescriptor() + it.isNativeMethod()).toList());
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            sum = sum * 31 + size(shape(i));
        }
        System.out.println(sum);

        // Enough frames for several batches of the walk.
        List<String> frames = frames(70);
        System.out.println(frames.size() + " " + frames.getFirst() + " " + frames.getLast());
        Method reflected = NewerLanguage.class.getDeclaredMethod("frames", int.class);
        System.out.println(reflected.invoke(null, 1) + " " + reflected.accessFlags());

        for (Class<?> type : List.of(int.class, int[][].class, Shape.class, Kind.class, Kind[].class, Circle.class)) {
            System.out.println(type + " " + Modifier.toString(type.getModifiers()) + " " + type.accessFlags() + " "
                    + type.isPrimitive() + " " + type.isArray() + " " + type.getSigners());
        }

        Thread sleeper = Thread.ofPlatform().daemon().priority(3).name("sleeper").start(() -> {
            try {
                Thread.sleep(Long.MAX_VALUE, 999_999);
            } catch (InterruptedException e) {
                System.out.println(e.getMessage());
            }
        });
        while (sleeper.getState() != Thread.State.TIMED_WAITING) {
            Thread.yield();
        }
        List<String> sleeping = new ArrayList<>();
        for (StackTraceElement element : sleeper.getStackTrace()) {
            sleeping.add(element.getMethodName());
        }
        System.out.println(sleeping + " " + sleeper.isDaemon() + " " + sleeper.getPriority());
        sleeper.interrupt();
        sleeper.join();
        System.out.println(sleeper.getStackTrace().length + " " + (sleeper.threadId() > Thread.currentThread().threadId()));

        SequencedMap<String, Integer> map = new LinkedHashMap<>();
        map.put("capacity", ByteBuffer.allocateDirect(24).capacity());
        map.putFirst("main", (int) Thread.currentThread().threadId());
        System.out.println(map.reversed());
    }
}
