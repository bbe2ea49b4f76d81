package bench.workloads;

import bench.Workload;
import java.util.List;
import java.util.stream.IntStream;

/** Rays against spheres, in immutable vectors that never escape. */
public final class ValueObjects extends Workload {
    private record Vector(double x, double y, double z) {
        Vector minus(Vector other) {
            return new Vector(x - other.x, y - other.y, z - other.z);
        }

        Vector times(double factor) {
            return new Vector(x * factor, y * factor, z * factor);
        }

        double dot(Vector other) {
            return x * other.x + y * other.y + z * other.z;
        }
    }

    private final List<Vector> centres =
            IntStream.range(0, 8).mapToObj(i -> new Vector(i - 4, i % 3 - 1, 6 + i % 2)).toList();

    private double shade(Vector ray) {
        double light = 0;
        for (Vector centre : centres) {
            Vector miss = centre.minus(ray.times(centre.dot(ray)));
            double depth = 1 - miss.dot(miss);
            if (depth > 0) {
                light += Math.sqrt(depth);
            }
        }
        return light;
    }

    @Override
    public long run() {
        double light = 0;
        for (int y = -20; y < 20; y++) {
            for (int x = -30; x < 30; x++) {
                Vector ray = new Vector(x, y, 40);
                light += shade(ray.times(1 / Math.sqrt(ray.dot(ray))));
            }
        }
        return Double.doubleToLongBits(light);
    }
}
