import java.util.function.Supplier;

/** Access paths that the class library's code has few of. Compiled without the names of its variables. */
final class NullPaths {
    static NullPaths[][][][][][] grid;
    NullPaths next;
    int[] numbers;

    int deepPaths(int index) {
        return next.next.next.next.next.next.numbers[0]
                + grid[0][1][200][-1][index][index + 1].numbers[numbers[numbers[hashCode()]]]
                + grid[numbers[numbers[index]]][hashCode()][100_000].length;
    }

    int arguments(long wide, String first, StringBuilder second, Object[] third) {
        int sum = first.length() + second.append(second).length() + third.length;
        for (int i = 0; i < wide; i++) {
            sum += first.length();
            first = first.trim();
            sum += first.length();
        }
        try {
            second = null;
            return sum + second.length();
        } catch (IllegalStateException e) {
            return second.length() + e.hashCode();
        }
    }

    static int otherSources(boolean which, String left, Object right) {
        synchronized (right) {
            int sum = (which ? left : right).hashCode() + ((String) right).length() + ((String) null).length();
            return sum + (left + sum).length() + "text".length() + ((Supplier<String>) () -> left).get().length();
        }
    }
}
