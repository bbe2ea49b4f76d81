import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Weak, soft and phantom references, cleaners and finalizers, and the order in which an object passes through them. */
public class References {
    static final AtomicInteger FINALIZED = new AtomicInteger();
    static volatile Phoenix resurrected;

    static class Phoenix {
        final int[] payload = {42};

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            FINALIZED.incrementAndGet();
            resurrected = this;
            throw new IllegalStateException("ignored by the finalizer thread");
        }
    }

    static void collectUntil(String title, BooleanSupplier condition) throws InterruptedException {
        for (int attempt = 0; attempt < 300 && !condition.getAsBoolean(); attempt++) {
            System.gc();
            Thread.sleep(attempt + 1);
        }
        System.out.println(title + ": " + condition.getAsBoolean());
    }

    static List<Reference<Object>> track(Object object, ReferenceQueue<Object> queue) {
        return List.of(new WeakReference<>(object), new PhantomReference<>(object, queue));
    }

    static void resurrection() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<Reference<Object>> references = track(new Phoenix(), queue);
        collectUntil("finalized", () -> resurrected != null);
        System.out.println("weak cleared " + references.get(0).refersTo(null) + ", phantom cleared " + references.get(1).refersTo(null)
                + ", payload " + resurrected.payload[0]);
        resurrected = null;
        collectUntil("phantom cleared", () -> references.get(1).refersTo(null));
        System.out.println("enqueued " + (queue.remove() == references.get(1)) + ", finalized " + FINALIZED + " time");
    }

    static void halfSurvive() throws InterruptedException {
        List<Object> strong = new ArrayList<>();
        List<WeakReference<int[]>> weak = new ArrayList<>();
        Map<Object, Integer> map = new WeakHashMap<>();
        for (int i = 0; i < 4000; i++) {
            int[] value = {i};
            weak.add(new WeakReference<>(value));
            map.put(value, i);
            if (i % 2 == 1) {
                strong.add(value);
            }
        }
        collectUntil("weak map halved", () -> map.size() == strong.size());
        long sum = 0;
        for (WeakReference<int[]> reference : weak) {
            int[] value = reference.get();
            sum += value == null ? -1 : value[0] + map.get(value);
        }
        System.out.println("survivors " + sum);
        Reference.reachabilityFence(strong);
    }

    public static void main(String[] args) throws InterruptedException {
        Object held = new Object();
        SoftReference<Object> soft = new SoftReference<>(held);
        resurrection();
        halfSurvive();
        AtomicInteger cleaned = new AtomicInteger();
        Cleaner cleaner = Cleaner.create();
        for (int i = 0; i < 100; i++) {
            cleaner.register(new byte[i], cleaned::incrementAndGet);
        }
        collectUntil("cleaned", () -> cleaned.get() == 100);
        System.out.println("soft follows its referent: " + (soft.get() == held));
        soft.clear();
        System.out.println(soft.get());
    }
}
