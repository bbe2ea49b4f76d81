import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.InvocationTargetException;
import java.util.function.IntBinaryOperator;

/** A handle's proxy is a hidden class in a package of its own, and reflection cannot call an access mode. */
public class HandleProxies {
    public static void main(String[] args) throws ReflectiveOperationException {
        MethodHandle rotate = MethodHandles.lookup()
                .findStatic(Integer.class, "rotateLeft", MethodType.methodType(int.class, int.class, int.class));
        IntBinaryOperator proxy = MethodHandleProxies.asInterfaceInstance(IntBinaryOperator.class, rotate);
        int bits = 1;
        for (int i = 0; i < 20_000; i++) {
            bits = proxy.applyAsInt(bits + i, 3);
        }
        System.out.println(bits + " " + proxy.getClass().isHidden() + " "
                + (MethodHandleProxies.wrapperInstanceTarget(proxy) == rotate));

        VarHandle element = MethodHandles.arrayElementVarHandle(int[].class);
        for (VarHandle.AccessMode mode : VarHandle.AccessMode.values()) {
            try {
                VarHandle.class.getMethod(mode.methodName(), Object[].class).invoke(element, (Object) new Object[0]);
            } catch (InvocationTargetException e) {
                System.out.println(mode + " " + e.getCause());
            }
        }
    }
}
