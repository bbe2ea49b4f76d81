import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Prints the message that HotSpot gives a NullPointerException at each place listed in a file, one "class method
 * descriptor bci" to a line. HotSpot derives it from the top of the backtrace, which is rewritten to name that place.
 */
public final class NullMessages {
    private NullMessages() {}

    public static void main(String[] args) throws Exception {
        Field backtrace = Throwable.class.getDeclaredField("backtrace");
        backtrace.setAccessible(true);
        Field slot = slotField();
        StringBuilder messages = new StringBuilder();
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            String[] place = line.split(" ");
            Class<?> holder = Class.forName(place[0].replace('/', '.'));
            NullPointerException exception = new NullPointerException();
            Object[] frames = (Object[]) backtrace.get(exception);
            ((short[]) frames[0])[0] = methodNumber(holder, place[1], place[2], slot);
            ((int[]) frames[1])[0] = Integer.parseInt(place[3]) << 16;
            ((Object[]) frames[2])[0] = holder;
            messages.append(exception.getMessage()).append('\n');
        }
        System.out.print(messages);
    }

    private static short methodNumber(Class<?> holder, String name, String descriptor, Field slot) throws Exception {
        for (Method method : holder.getDeclaredMethods()) {
            if (method.getName().equals(name) && descriptorOf(method).equals(descriptor)) {
                return (short) slot.getInt(method);
            }
        }
        throw new NoSuchMethodException(name + descriptor);
    }

    /** The field that holds a method's number, which ordinary reflection does not list. */
    private static Field slotField() throws Exception {
        Method allFields = Class.class.getDeclaredMethod("getDeclaredFields0", boolean.class);
        allFields.setAccessible(true);
        Field[] fields = (Field[]) allFields.invoke(Method.class, false);
        Field slot = Stream.of(fields).filter(field -> field.getName().equals("slot")).findAny().orElseThrow();
        slot.setAccessible(true);
        return slot;
    }

    private static String descriptorOf(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes()).toMethodDescriptorString();
    }
}
