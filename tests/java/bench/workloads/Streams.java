package bench.workloads;

import bench.Text;
import bench.Workload;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Pipelines of lambdas that filter, flatten, group and reduce. */
public final class Streams extends Workload {
    private record Order(String customer, int quantity, long cents) {}

    private final List<Order> orders = Text.words(2000).stream()
            .map(word -> new Order(word.substring(0, 1), word.length(), word.hashCode() & 0xffff)).toList();

    @Override
    public long run() {
        Map<String, Long> totals = orders.stream()
                .filter(order -> order.quantity > 2)
                .collect(Collectors.groupingBy(Order::customer,
                        Collectors.summingLong(order -> order.quantity * order.cents)));
        long distinct =
                orders.stream().flatMap(order -> Stream.of(order.cents % 97, order.cents % 89)).distinct().count();
        long squares = IntStream.range(0, 5000).filter(n -> n % 3 != 0).mapToLong(n -> (long) n * n).sum();
        long dearest = orders.stream().max(Comparator.comparingLong(Order::cents)).orElseThrow().cents;
        return totals.hashCode() + distinct + squares + dearest;
    }
}
