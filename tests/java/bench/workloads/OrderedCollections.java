package bench.workloads;

import bench.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Shortest paths with a priority queue, ranked in a tree map and drained through a deque. */
public final class OrderedCollections extends Workload {
    private record Visit(int node, int distance) {}

    private static final int NODES = 1000;

    private final List<List<Visit>> edges = new ArrayList<>();

    public OrderedCollections() {
        Random random = new Random(4);
        for (int node = 0; node < NODES; node++) {
            edges.add(
                    Stream.generate(() -> new Visit(random.nextInt(NODES), 1 + random.nextInt(900))).limit(4).toList());
        }
    }

    @Override
    public long run() {
        TreeMap<Integer, Integer> distances = new TreeMap<>();
        Queue<Visit> frontier = new PriorityQueue<>(Comparator.comparingInt(Visit::distance));
        frontier.add(new Visit(0, 0));
        while (!frontier.isEmpty()) {
            Visit visit = frontier.poll();
            if (distances.putIfAbsent(visit.node, visit.distance) == null) {
                for (Visit edge : edges.get(visit.node)) {
                    frontier.add(new Visit(edge.node, visit.distance + edge.distance));
                }
            }
        }
        Deque<Integer> ends = new ArrayDeque<>(distances.subMap(100, 900).values());
        long hash = 0;
        while (ends.size() > 1) {
            hash = hash * 31 + ends.pollFirst() - ends.pollLast();
        }
        return hash;
    }
}
