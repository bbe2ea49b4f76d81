package bench.workloads;

import bench.Workload;
import java.util.Arrays;
import java.util.Random;

/** A matrix product and a stencil, over arrays of arrays of doubles. */
public final class Matrices extends Workload {
    private static final int SIZE = 56;

    private final double[][] input = new double[SIZE][];

    public Matrices() {
        Random random = new Random(2);
        Arrays.setAll(input, row -> random.doubles(SIZE).toArray());
    }

    private static double[][] multiply(double[][] a, double[][] b) {
        double[][] product = new double[a.length][b[0].length];
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < b[0].length; j++) {
                double sum = 0;
                for (int k = 0; k < b.length; k++) {
                    sum += a[i][k] * b[k][j];
                }
                product[i][j] = sum;
            }
        }
        return product;
    }

    private static void relax(double[][] grid) {
        for (int i = 1; i < grid.length - 1; i++) {
            for (int j = 1; j < grid[i].length - 1; j++) {
                grid[i][j] = (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]) / 4;
            }
        }
    }

    @Override
    public long run() {
        double[][] grid = multiply(input, input);
        for (int i = 0; i < 5; i++) {
            relax(grid);
        }
        return Arrays.deepHashCode(grid);
    }
}
