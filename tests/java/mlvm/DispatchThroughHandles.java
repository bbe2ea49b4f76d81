package mlvm;

import static java.lang.invoke.MethodType.methodType;

import checks.Check;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import stressctl.Stresser;

/** Virtual, interface and special handles select the method that the instruction of the same kind selects. */
public final class DispatchThroughHandles {
    interface Named {
        default int name() {
            return 1;
        }
    }

    interface Renamed extends Named {
        @Override
        default int name() {
            return 2;
        }
    }

    static class Plain implements Named {
        private int secret() {
            return 10;
        }
    }

    static class Refined extends Plain implements Renamed {}

    static class Overriding extends Refined {
        @Override
        public int name() {
            return 3;
        }

        int secret() {
            return 20;
        }
    }

    static final class Heir extends Overriding {}

    private static final Plain[] RECEIVERS = {new Plain(), new Refined(), new Overriding(), new Heir()};
    private static final int[] NAMES = {1, 2, 3, 3};

    private DispatchThroughHandles() {}

    public static void main(String[] args) throws Throwable {
        Lookup lookup = MethodHandles.lookup();
        MethodType type = methodType(int.class);
        MethodHandle byInterface = lookup.findVirtual(Named.class, "name", type);
        MethodHandle byClass = lookup.findVirtual(Plain.class, "name", type);
        MethodHandle reflected = lookup.unreflect(Named.class.getMethod("name"));
        MethodHandle secret = lookup.findVirtual(Plain.class, "secret", type);
        MethodHandle hashCode = lookup.findVirtual(Named.class, "hashCode", type);
        MethodHandle inherited = MethodHandles.privateLookupIn(Overriding.class, lookup)
                .findSpecial(Refined.class, "name", type, Overriding.class);
        new Stresser(600).repeat(random -> {
            int kinds = 1 + random.nextInt(RECEIVERS.length);
            for (int i = 0; i < 2000; i++) {
                Plain receiver = RECEIVERS[i % kinds];
                int name = NAMES[i % kinds];
                Check.equal(name, (int) byInterface.invokeExact((Named) receiver), "through the interface");
                Check.equal(name, (int) byClass.invokeExact(receiver), "through the class");
                Check.equal(name, (int) reflected.invoke(receiver), "unreflected");
                Check.equal(10, (int) secret.invokeExact(receiver), "a private method, which nothing overrides");
                Check.equal(
                        receiver.hashCode(), (int) hashCode.invoke(receiver), "Object's method through an interface");
                if (receiver instanceof Overriding overriding) {
                    Check.equal(2, (int) inherited.invokeExact(overriding), "the superclass's default method");
                }
            }
            Check.equal(NAMES[kinds - 1], (int) lookup.bind(RECEIVERS[kinds - 1], "name", type).invokeExact(), "bound");
            Check.fails(NullPointerException.class, "no receiver", () -> byInterface.invoke((Named) null));
            Check.fails(NullPointerException.class, "no receiver", () -> secret.invoke((Plain) null));
            Check.fails(ClassCastException.class, "a stranger", () -> byInterface.invoke("text"));
        });
    }
}
