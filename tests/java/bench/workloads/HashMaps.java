package bench.workloads;

import bench.Text;
import bench.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Hash maps and sets with string, boxed and record keys. */
public final class HashMaps extends Workload {
    private record Cell(int row, int column) {}

    private final List<String> words = Text.words(3000);

    @Override
    public long run() {
        Map<String, Integer> counts = new HashMap<>();
        Map<Integer, List<String>> byHash = new ConcurrentHashMap<>();
        Set<Cell> cells = new HashSet<>();
        for (String word : words) {
            int count = counts.merge(word, 1, Integer::sum);
            byHash.computeIfAbsent(word.hashCode() % 500, hash -> new ArrayList<>()).add(word);
            cells.add(new Cell(count, word.length()));
        }
        counts.values().removeIf(count -> count == 1);
        return counts.hashCode() + 31L * byHash.hashCode() + cells.size();
    }
}
