import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Arrays of a constant number of rows, which optimized code makes row by row, or not at all if they do not escape. */
public final class SmallMatrices {
    private static final int RUNS = 8000;

    private static Object kept;

    private SmallMatrices() {}

    private static int escaping(int run) {
        int[][] matrix = new int[3][run < RUNS ? run % 5 : RUNS + 10 - run];
        kept = matrix;
        Arrays.fill(matrix[run % 3], run);
        return Arrays.deepHashCode(matrix);
    }

    /** The last runs take a new branch while the matrix exists only as values. */
    private static int local(int run) {
        long[][][] cube = new long[2][2][2];
        cube[0][1][1] = run;
        cube[1][0] = cube[0][1];
        if (run > RUNS) {
            cube[1][0][0] = 7;
            return Arrays.deepHashCode(cube);
        }
        return (int) (cube[1][0][1] + cube[1][1][1]);
    }

    private static int ragged(int run) {
        Object[][][] names = new String[2][run & 3][];
        Object[][] none = new Object[0][run < RUNS ? 1 : -1];
        return Arrays.deepToString(names).hashCode() + names[1].getClass().getName().hashCode() + none.length;
    }

    private static void check(String name, IntUnaryOperator step) {
        int hash = 0;
        for (int run = 0; run < RUNS + 20; run++) {
            try {
                hash = hash * 31 + step.applyAsInt(run);
            } catch (NegativeArraySizeException e) {
                hash = hash * 31 + 1;
            }
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) {
        check("escaping", SmallMatrices::escaping);
        System.out.println(Arrays.deepToString((Object[]) kept));
        check("local", SmallMatrices::local);
        check("ragged", SmallMatrices::ragged);
    }
}
