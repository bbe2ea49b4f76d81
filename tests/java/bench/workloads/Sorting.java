package bench.workloads;

import bench.Text;
import bench.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** The library's sorts, of primitives and of objects by a comparator. */
public final class Sorting extends Workload {
    private final int[] numbers = new Random(5).ints(6000).toArray();
    private final List<String> words = Text.words(1500);

    @Override
    public long run() {
        int[] sorted = numbers.clone();
        Arrays.sort(sorted);
        List<String> ordered = new ArrayList<>(words);
        ordered.sort(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        return Arrays.hashCode(sorted) + 31L * ordered.hashCode() + Arrays.binarySearch(sorted, numbers[0]);
    }
}
