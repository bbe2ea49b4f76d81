package runtime;

import bytecode.ByteLoader;
import checks.Await;
import checks.Check;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import stressctl.Stresser;

/** A loader and its classes go together, once no instance, class or running frame holds any of them. */
public final class ClassUnloading {
    public static final class Plugin implements Consumer<Runnable> {
        private static final byte[] BALLAST = new byte[64 * 1024];

        @Override
        public void accept(Runnable task) {
            task.run();
            BALLAST[0]++;
        }

        public static int collect() {
            System.gc();
            return BALLAST.length;
        }
    }

    private ClassUnloading() {}

    /** Returns a weak reference to a used plug-in's loader, and hands whatever should keep it alive to the list. */
    private static Reference<?> load(List<Object> keepers, Function<Object, Object> keeper)
            throws ReflectiveOperationException {
        Class<?> type = ByteLoader.copyOf(Plugin.class);
        @SuppressWarnings("unchecked")
        Consumer<Runnable> plugin = ByteLoader.instantiate(type, Consumer.class);
        for (int i = 0; i < 1000; i++) {
            plugin.accept(Thread::onSpinWait);
        }
        keepers.add(keeper.apply(plugin));
        return new WeakReference<>(type.getClassLoader());
    }

    private static List<Reference<?>> loadKept(List<Object> keepers) throws ReflectiveOperationException {
        return List.of(
                load(keepers, plugin -> plugin),
                load(keepers, Object::getClass),
                load(keepers, plugin -> Array.newInstance(plugin.getClass(), 0, 0)),
                load(keepers, plugin -> plugin.getClass().getMethods()));
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1200).repeat(random -> {
            long unloadedBefore = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
            List<Object> keepers = new ArrayList<>();
            List<Reference<?>> kept = loadKept(keepers);
            List<Reference<?>> dropped = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                dropped.add(load(keepers, plugin -> "nothing"));
            }
            Await.cleared("unused loaders are collected", dropped);
            Check.that(kept.stream().noneMatch(loader -> loader.refersTo(null)), "loaders in use stay");
            Check.alike(64 * 1024, ByteLoader.copyOf(Plugin.class).getMethod("collect").invoke(null),
                    "a running class's static");
            keepers.clear();
            Await.cleared("loaders go with their last user", kept);
            long expected = unloadedBefore + dropped.size() + kept.size();
            Await.collecting("the unloaded classes are counted",
                    () -> ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() >= expected);
        });
    }
}
