package bench.workloads;

import bench.Workload;

/** Exceptions caught near and far, with a stack trace and without. */
public final class Exceptions extends Workload {
    private static final class Backtrack extends Exception {
        private static final long serialVersionUID = 1L;

        final int position;

        Backtrack(int position) {
            super(null, null, false, false);
            this.position = position;
        }
    }

    private int cleanUps;

    private int descend(int depth, int position) throws Backtrack {
        try {
            if (depth > 0) {
                return descend(depth - 1, position) + 1;
            }
            if (position % 3 == 0) {
                throw new Backtrack(position);
            }
            return Integer.parseInt(position % 20 == 1 ? "twelve" : "12");
        } finally {
            cleanUps++;
        }
    }

    @Override
    public long run() {
        cleanUps = 0;
        long sum = 0;
        for (int position = 0; position < 1500; position++) {
            try {
                sum += descend(position % 5, position);
            } catch (Backtrack backtrack) {
                sum += backtrack.position;
            } catch (NumberFormatException malformed) {
                sum += malformed.getMessage().length();
            }
        }
        return sum * 31 + cleanUps;
    }
}
