package bench.workloads;

import bench.Workload;

/** Recursion through static and instance methods. */
public final class Calls extends Workload {
    private int depth = 22;

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    private int takeuchi(int x, int y, int z) {
        return y >= x ? z : takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
    }

    @Override
    public long run() {
        return fibonacci(depth) * 31L + takeuchi(depth - 4, 12, 6);
    }
}
