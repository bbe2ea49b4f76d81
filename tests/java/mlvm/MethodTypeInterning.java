package mlvm;

import static java.lang.invoke.MethodType.methodType;

import bytecode.Indy;
import checks.Check;
import checks.Garbage;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import stressctl.Stresser;

/** Equal method types are one object, whoever makes them and however the weak table behind them is being cleared. */
public final class MethodTypeInterning {
    private static final Class<?>[] CLASSES = {
            int.class, long.class, double.class, Object.class, String.class, byte[].class};

    private MethodTypeInterning() {}

    public static void main(String[] args) throws Throwable {
        Indy indy = new Indy(MethodHandles.lookup(), "none");
        Map<String, MethodType> kept = new ConcurrentHashMap<>();
        Stresser stresser = new Stresser(800);
        Garbage.during(stresser);
        stresser.spawn("interner", 3, random -> {
            MethodType type = methodType(CLASSES[random.nextInt(CLASSES.length)]);
            for (int count = random.nextInt(7); count > 0; count--) {
                type = type.appendParameterTypes(CLASSES[random.nextInt(CLASSES.length)]);
            }
            String descriptor = type.descriptorString();
            Check.same(type, MethodType.fromMethodDescriptorString(descriptor, null), descriptor);
            if (type.parameterCount() < 3) {
                Check.same(kept.computeIfAbsent(descriptor, key -> MethodType.fromMethodDescriptorString(key, null)),
                        type, descriptor);
            }
            if (random.nextInt(20) == 0) {
                MethodHandle load = indy.method(
                        methodType(Object.class), code -> code.constant(MethodTypeDesc.ofDescriptor(descriptor)));
                Check.same(type, load.invoke(), "the constant pool's " + descriptor);
            }
        });
        stresser.finish();
    }
}
