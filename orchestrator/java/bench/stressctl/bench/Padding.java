package stressctl.bench;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import stressctl.classfile.ClassFile;

/** Keeps objects off each other's cache lines, wherever a collector moves them, by a subclass with unused fields. */
final class Padding {
    /** Two lines of 64 bytes, since processors fetch them in pairs. */
    private static final int LONGS = 16;

    private static final Map<Class<?>, Class<?>> PADDED = new HashMap<>();

    private Padding() {}

    /** An instance that is padded, unless the class allows no subclass. */
    static <T> T create(Class<T> type) throws Throwable {
        return type.cast(createExactly(canExtend(type) ? padded(type) : type));
    }

    private static synchronized Class<?> padded(Class<?> type) throws ReflectiveOperationException {
        if (!PADDED.containsKey(type)) {
            ClassFile padded = new ClassFile(type, "Padded", type);
            for (int i = 0; i < LONGS; i++) {
                padded.field(Modifier.PRIVATE, "padding" + i, long.class);
            }
            PADDED.put(type, padded.define());
        }
        return PADDED.get(type);
    }

    static Object createExactly(Class<?> type) throws Throwable {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (NoSuchMethodException | InstantiationException unfit) {
            throw new IllegalArgumentException(type.getName() + " must be concrete, and constructed without arguments");
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }

    private static boolean canExtend(Class<?> type) {
        try {
            return !Modifier.isFinal(type.getModifiers())
                    && !Modifier.isPrivate(type.getDeclaredConstructor().getModifiers());
        } catch (NoSuchMethodException takesArguments) {
            return false;
        }
    }
}
