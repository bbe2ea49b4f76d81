import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;

/** Asks the foreign linker for a handle. It uses reflection, since javac always warns of an incubating module. */
public class Downcall {
    private static Class<?> foreign(String name) throws ClassNotFoundException {
        return Class.forName("jdk.incubator.foreign." + name);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Class<?> linker = foreign("CLinker");
        Class<?> descriptor = foreign("FunctionDescriptor");
        Object layouts = Array.newInstance(foreign("MemoryLayout"), 0);
        Object ofVoid = descriptor.getMethod("ofVoid", layouts.getClass()).invoke(null, layouts);
        try {
            linker.getMethod("downcallHandle", MethodType.class, descriptor)
                    .invoke(linker.getMethod("getInstance").invoke(null), MethodType.methodType(void.class), ofVoid);
        } catch (InvocationTargetException thrown) {
            System.out.println(((UnsatisfiedLinkError) thrown.getCause()).getMessage());
        }
    }
}
