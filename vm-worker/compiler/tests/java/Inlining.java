final class Inlining {
    public static int byHierarchy(Samples.Point p) {
        return p.sum();
    }

    public static int byProfile(Samples.Shape shape) {
        return shape.area();
    }

    public static int byMixedProfile(Samples.Shape shape) {
        return shape.area();
    }

    public static int byManyLeaves(Samples.Shape shape) {
        return shape.area();
    }

    public static int cachedWhenUnprofiled(Samples.Shape shape) {
        return shape.area();
    }

    public static int intrinsics(int a, long b) {
        return Math.max(a, Long.bitCount(b));
    }

    public static int caughtInCaller(RuntimeException e) {
        try {
            return raise(e);
        } catch (IllegalStateException caught) {
            return 1;
        }
    }

    private static int raise(RuntimeException e) {
        throw e;
    }
}
