package agents;

import bytecode.ByteLoader;
import checks.Await;
import checks.Check;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.security.ProtectionDomain;
import java.util.List;
import stressctl.Stresser;

/** Threads retransform classes of their own at the same time, each from its first bytes, and the classes still unload. */
public final class RetransformedAndUnloaded {
    public static final class Template {
        private Template() {}

        public static int stamp() {
            return Agent.STAMP;
        }
    }

    private static final ThreadLocal<Integer> WANTED = ThreadLocal.withInitial(() -> 0);

    private RetransformedAndUnloaded() {}

    private static WeakReference<Class<?>> useCopy(Instrumentation instrumentation, int calls) throws Throwable {
        WANTED.set(0);
        Class<?> copy = ByteLoader.copyOf(Template.class);
        MethodHandle stamp = MethodHandles.publicLookup().findStatic(copy, "stamp", MethodType.methodType(int.class));
        for (int version : new int[] {3, 1, 0, 2}) {
            WANTED.set(version);
            instrumentation.retransformClasses(copy);
            for (int call = 0; call < calls; call++) {
                Check.equal(Agent.STAMP + version, (int) stamp.invokeExact(), "the stamp after a retransformation");
            }
        }
        return new WeakReference<>(copy);
    }

    public static void main(String[] args) throws Throwable {
        Instrumentation instrumentation = Agent.get();
        String template = Template.class.getName().replace('.', '/');
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
                return template.equals(name) ? Agent.stamped(bytes, WANTED.get()) : null;
            }
        }, true);
        Stresser stresser = new Stresser(1500);
        stresser.spawn("other", 2, random -> useCopy(instrumentation, 1 + random.nextInt(5_000)));
        stresser.repeat(random -> Await.cleared("a retransformed class unloads", List.of(useCopy(instrumentation, 10))));
    }
}
