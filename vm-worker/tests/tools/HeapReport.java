import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;

/** Reads an HPROF file of {@link Target}, and prints what must be the same whichever VM wrote it. */
public class HeapReport {
    private static final int REFERENCE = 2;
    private static final int[] SIZES = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};

    record Field(String name, int type) {}

    record Id(long value) {}

    record Type(long superclass, List<Field> fields, Map<String, Object> statics) {}

    record Instance(long type, ByteBuffer data) {}

    record FrameRoot(long object, int thread, int depth) {}

    private final Map<Long, String> texts = new HashMap<>();
    private final Map<Long, String> typeNames = new HashMap<>();
    private final Map<Long, String> frameMethods = new HashMap<>();
    private final Map<Integer, List<Long>> threadFrames = new HashMap<>();
    private final Map<Long, Type> types = new HashMap<>();
    private final Map<Long, Instance> instances = new HashMap<>();
    private final Map<Long, List<Object>> arrays = new HashMap<>();
    private final List<Long> roots = new ArrayList<>();
    private final List<FrameRoot> frameRoots = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        for (String name : arguments) {
            try (InputStream file = Files.newInputStream(Path.of(name))) {
                byte[] bytes = (name.endsWith(".gz") ? new GZIPInputStream(file) : file).readAllBytes();
                HeapReport report = new HeapReport();
                report.read(ByteBuffer.wrap(bytes));
                report.print();
            }
        }
    }

    private static ByteBuffer take(ByteBuffer from, int length) {
        ByteBuffer part = from.slice(from.position(), length);
        from.position(from.position() + length);
        return part;
    }

    private void read(ByteBuffer file) {
        System.out.println(StandardCharsets.US_ASCII.decode(take(file, 18)) + ", ids of " + take(file, 13).getInt(1));
        int tag = 0;
        while (file.hasRemaining()) {
            tag = file.get();
            file.getInt();
            readRecord(tag, take(file, file.getInt()));
        }
        System.out.println("last record " + tag);
    }

    private void readRecord(int tag, ByteBuffer body) {
        switch (tag) {
            case 0x01 -> texts.put(body.getLong(), StandardCharsets.UTF_8.decode(body).toString());
            case 0x02 -> typeNames.put(body.getLong(4), texts.get(body.getLong(16)));
            case 0x04 -> frameMethods.put(body.getLong(0), texts.get(body.getLong(8)) + " in "
                    + texts.get(body.getLong(24)) + ":" + body.getInt(36));
            case 0x05 -> {
                List<Long> frames = new ArrayList<>();
                for (int i = 0; i < body.getInt(8); i++) {
                    frames.add(body.getLong(12 + 8 * i));
                }
                threadFrames.put(body.getInt(4), frames);
            }
            case 0x1c -> {
                while (body.hasRemaining()) {
                    readEntry(body.get() & 0xff, body.getLong(), body);
                }
            }
            default -> {}
        }
    }

    private void readEntry(int tag, long id, ByteBuffer body) {
        if (tag < 0x20 || tag == 0xff) {
            roots.add(id);
        }
        switch (tag) {
            case 0x05, 0x07, 0xff -> {}
            case 0x01, 0x02, 0x08 -> take(body, 8);
            case 0x03 -> frameRoots.add(new FrameRoot(id, body.getInt(), body.getInt()));
            case 0x20 -> readType(id, body);
            case 0x21 -> instances.put(id, new Instance(take(body, 12).getLong(4), take(body, body.getInt())));
            case 0x22, 0x23 -> {
                int length = take(body, 8).getInt(4);
                int type = tag == 0x23 ? body.get() : REFERENCE;
                take(body, tag == 0x23 ? 0 : 8);
                List<Object> elements = new ArrayList<>();
                for (int i = 0; i < length; i++) {
                    elements.add(value(type, body));
                }
                arrays.put(id, elements);
            }
            default -> throw new IllegalStateException("unknown entry " + tag);
        }
    }

    private void readType(long id, ByteBuffer body) {
        Type type = new Type(take(body, 58).getLong(4), new ArrayList<>(), new HashMap<>());
        for (int count = body.getChar(); count > 0; count--) {
            type.statics.put(texts.get(body.getLong()), value(body.get(), body));
        }
        for (int count = body.getChar(); count > 0; count--) {
            type.fields.add(new Field(texts.get(body.getLong()), body.get()));
        }
        types.put(id, type);
    }

    private static Object value(int type, ByteBuffer from) {
        ByteBuffer bytes = take(from, SIZES[type]);
        return switch (type) {
            case REFERENCE -> new Id(bytes.getLong());
            case 4, 8 -> bytes.get();
            case 5 -> (int) bytes.getChar();
            case 6 -> bytes.getFloat();
            case 7 -> bytes.getDouble();
            case 9 -> bytes.getShort();
            case 10 -> bytes.getInt();
            default -> bytes.getLong();
        };
    }

    private Map<String, Object> fieldsOf(long id) {
        Instance instance = instances.get(id);
        ByteBuffer data = instance.data.duplicate();
        Map<String, Object> values = new LinkedHashMap<>();
        for (Type type = types.get(instance.type); type != null; type = types.get(type.superclass)) {
            for (Field field : type.fields) {
                values.put(values.containsKey(field.name) ? "super." + field.name : field.name, value(field.type, data));
            }
        }
        if (data.hasRemaining()) {
            throw new IllegalStateException("a " + typeNames.get(instance.type) + " is longer than its fields");
        }
        return values;
    }

    private Set<Long> reachable() {
        Set<Long> seen = new HashSet<>();
        ArrayDeque<Long> unvisited = new ArrayDeque<>(roots);
        while (!unvisited.isEmpty()) {
            long id = unvisited.pop();
            if (id == 0 || !seen.add(id)) {
                continue;
            }
            List<Object> values = new ArrayList<>(arrays.getOrDefault(id, List.of()));
            if (instances.containsKey(id)) {
                values.addAll(fieldsOf(id).values());
            } else if (types.containsKey(id)) {
                values.addAll(types.get(id).statics.values());
            }
            for (Object value : values) {
                if (value instanceof Id reference) {
                    unvisited.push(reference.value);
                }
            }
        }
        return seen;
    }

    private void print() {
        Set<Long> reachable = reachable();
        for (String name : List.of("Target$Leaf", "Target$Local", "Target$Soft")) {
            long count = reachable.stream().map(instances::get)
                    .filter(instance -> instance != null && typeNames.get(instance.type).equals(name)).count();
            System.out.println(count + " reachable " + name);
        }
        long target = types.keySet().stream().filter(id -> typeNames.get(id).equals("Target")).findAny().orElseThrow();
        Map<String, Object> statics = types.get(target).statics;
        List<Object> large = arrays.get(((Id) statics.get("LARGE")).value);
        System.out.println("answer " + statics.get("answer") + ", " + large.size() + " longs to " + large.get(large.size() - 1));

        Map<String, Object> leaf = fieldsOf(((Id) arrays.get(((Id) statics.get("LEAVES")).value).get(7)).value);
        leaf.put("label", arrays.get(((Id) fieldsOf(((Id) leaf.get("label")).value).get("value")).value));
        leaf.keySet().stream().sorted().forEach(name -> System.out.println(name + " = " + leaf.get(name)));

        for (FrameRoot root : frameRoots) {
            Instance instance = instances.get(root.object);
            if (instance != null && typeNames.get(instance.type).equals("Target$Local")) {
                System.out.println("a local of " + frameMethods.get(threadFrames.get(root.thread).get(root.depth)));
            }
        }
    }
}
