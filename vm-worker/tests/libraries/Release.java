import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;

/** Prints what depends on the library's release, and whether an object was finalized before it was freed. */
public class Release {
    static volatile boolean isFinalized;

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
        isFinalized = true;
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println(System.getProperty("java.vm.specification.version") + " " + System.getProperty("java.class.version"));
        System.out.println(System.getProperty("sun.java.command"));
        System.out.println(ManagementFactory.getThreadMXBean().getThreadInfo(Thread.currentThread().getId()).getThreadName());

        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        PhantomReference<Object> reference = new PhantomReference<>(new Release(), queue);
        while (queue.remove(10) != reference) {
            System.gc();
        }
        System.out.println(isFinalized ? "finalized" : "freed at once");
    }
}
