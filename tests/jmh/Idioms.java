package idioms;

import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.zip.Adler32;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Short pieces of ordinary Java, each of which is slow unless the VM has one particular optimization. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(value = 1, jvmArgs = "-Xmx512m")
@Warmup(iterations = 5, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = TimeUnit.MILLISECONDS)
public class Idioms {
    private static final int COUNT = 4096;

    record Point(int x, int y) {}

    private final int[] numbers = new Random(1).ints(COUNT, 0, 1000).toArray();
    private final int[] results = new int[COUNT];
    private final byte[] bytes = new byte[COUNT];
    private final List<Integer> boxes = IntStream.of(numbers).boxed().toList();
    private final Map<Point, Integer> grid = new HashMap<>();
    private final IntUnaryOperator[] operators = {x -> x + 1, x -> x * 3, x -> x ^ 85, x -> x >>> 1, x -> x - 7};
    private IntUnaryOperator proxy;
    private FileOutputStream sink;
    private Point escaped;

    @Setup
    public void open() throws IOException {
        new Random(2).nextBytes(bytes);
        for (int i = 0; i < COUNT; i++) {
            grid.put(new Point(i % 64, i / 64), i);
        }
        proxy = (IntUnaryOperator) Proxy.newProxyInstance(Idioms.class.getClassLoader(),
                new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> method.invoke(operators[0], arguments));
        sink = new FileOutputStream("/dev/null");
    }

    @TearDown
    public void close() throws IOException {
        sink.close();
    }

    private int numberAt(int index) {
        return numbers[index];
    }

    @Benchmark
    public int caughtException() {
        int sum = 0;
        for (int i = 0; i < COUNT; i++) {
            try {
                sum += numberAt(i % 4 == 0 ? -1 : i);
            } catch (ArrayIndexOutOfBoundsException outside) {
                sum++;
            }
        }
        return sum;
    }

    @Benchmark
    public int fiveLambdas() {
        int value = 0;
        for (int i = 0; i < COUNT; i++) {
            value = operators[i % operators.length].applyAsInt(value);
        }
        return value;
    }

    @Benchmark
    public String format() {
        return String.format("%s has %d items at %.2f", "the list", numbers[0], numbers[1] / 7.0);
    }

    @Benchmark
    public int reflectiveProxy() {
        return proxy.applyAsInt(numbers[0]);
    }

    @Benchmark
    public int boxedStream() {
        return boxes.stream().filter(x -> x % 3 != 0).map(x -> x * 2).reduce(0, Integer::sum);
    }

    @Benchmark
    public void shortWrite() throws IOException {
        sink.write(bytes, 0, 16);
    }

    @Benchmark
    public byte[] sha512() throws NoSuchAlgorithmException {
        return MessageDigest.getInstance("SHA-512").digest(bytes);
    }

    @Benchmark
    public byte[] md5() throws NoSuchAlgorithmException {
        return MessageDigest.getInstance("MD5").digest(bytes);
    }

    @Benchmark
    public long adler32() {
        Adler32 checksum = new Adler32();
        checksum.update(bytes);
        return checksum.getValue();
    }

    @Benchmark
    public byte[] base64() {
        return Base64.getDecoder().decode(Base64.getEncoder().encode(bytes));
    }

    @Benchmark
    public long longCounter() {
        long sum = 0;
        for (long i = 0; i < numbers.length; i++) {
            sum += numbers[(int) i] ^ i;
        }
        return sum;
    }

    @Benchmark
    public int recordKeys() {
        int sum = 0;
        for (int number : numbers) {
            sum += grid.get(new Point(number % 64, number / 64));
        }
        return sum;
    }

    @Benchmark
    public int rareEscape() {
        int sum = 0;
        for (int i = 0; i < COUNT; i++) {
            Point point = new Point(i, numbers[i]);
            if (i % 1000 == 0) {
                escaped = point;
            }
            sum += point.x() + point.y();
        }
        return sum;
    }

    @Benchmark
    public int[] vectorLoop() {
        for (int i = 0; i < COUNT; i++) {
            results[i] = numbers[i] * 3 + (results[i] >> 1);
        }
        return results;
    }
}
