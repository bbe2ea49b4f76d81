final class Monitors {
    public static void blocks(Object outer, Object inner) {
        synchronized (outer) {
            synchronized (inner) {
                Samples.opaque();
            }
            Samples.opaque();
        }
    }

    public synchronized void nested() {
        again();
    }

    private synchronized void again() {
        Samples.opaque();
    }
}
