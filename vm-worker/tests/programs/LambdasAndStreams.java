import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Captures, every kind of method reference, and sequential and parallel stream pipelines. */
public class LambdasAndStreams {
    record Order(int id, String city, long cents) {}

    interface Marker {}

    int base = 5;

    private long offset(long value) {
        return value + base;
    }

    LongSupplier capture(byte small, long wide, double real, String text) {
        return () -> offset(wide) + small + (long) real + text.length();
    }

    public static void main(String[] args) {
        LambdasAndStreams owner = new LambdasAndStreams();
        Function<Integer, Function<Integer, Long>> curried = a -> b -> owner.offset(a * b);
        BiFunction<String, Integer, Character> unbound = String::charAt;
        ToDoubleFunction<Integer> widening = owner::offset;
        Function<String, StringBuilder> constructor = StringBuilder::new;
        IntFunction<long[]> array = long[]::new;
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum = sum * 31 + owner.capture((byte) i, -i, i / 3.0, "abc").getAsLong() + curried.apply(i).apply(3)
                    + unbound.apply("lambda", i % 6) + (long) widening.applyAsDouble(i)
                    + constructor.andThen(StringBuilder::length).apply("xy") + array.apply(i & 7).length;
        }
        Runnable marked = (Runnable & Marker) () -> {};
        System.out.println(sum + " " + (marked instanceof Marker) + " " + marked.getClass().isSynthetic());

        List<String> cities = List.of("Oslo", "Lima", "Pune", "Kobe", "Graz");
        List<Order> orders = IntStream.range(0, 2000).mapToObj(i -> new Order(i, cities.get(i * i % 7 % 5), i * 7919L % 10_007)).toList();
        TreeMap<String, Long> totals = orders.stream()
                .collect(Collectors.groupingBy(Order::city, TreeMap::new, Collectors.summingLong(Order::cents)));
        System.out.println(totals);
        System.out.println(orders.stream().sorted(Comparator.comparing(Order::city).thenComparingLong(Order::cents).reversed())
                .skip(10).limit(5).map(Order::id).toList());
        System.out.println(orders.stream().flatMap(order -> order.city().chars().boxed()).distinct().reduce(0, Integer::sum));
        System.out.println(Stream.iterate(27L, n -> n % 2 == 0 ? n / 2 : 3 * n + 1).takeWhile(n -> n != 1).max(Long::compare));
        System.out.println(LongStream.range(0, 20_000).parallel().filter(n -> n % 3 == 0).map(n -> n * n).sum());
        System.out.println(orders.parallelStream().map(Order::city).collect(Collectors.joining()).hashCode());
        System.out.println(Optional.of("x").filter(String::isEmpty).orElseGet(() -> "none"));
    }
}
