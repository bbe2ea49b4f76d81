package stressctl.bench;

import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A class whose instances a benchmark works on: its scope, its parameters, and its set-up and tear-down. */
final class StateClass {
    final Class<?> type;
    final Scope scope;
    final List<Field> parameters = new ArrayList<>();
    private final List<Method> setUps;
    private final List<Method> tearDowns;

    StateClass(Class<?> type) {
        this.type = type;
        State state = type.getAnnotation(State.class);
        scope = state == null ? Scope.Benchmark : state.value();
        setUps = fixtures(type, Setup.class);
        tearDowns = fixtures(type, TearDown.class);
        for (Class<?> owner = type; owner != Object.class && owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (field.isAnnotationPresent(Param.class)) {
                    field.setAccessible(true);
                    parameters.add(field);
                }
            }
        }
    }

    /** A superclass's come first, and one class's in the order of their names. An override counts once. */
    static List<Method> methods(Class<?> type, Class<? extends Annotation> mark) {
        if (type == Object.class || type == null) {
            return new ArrayList<>();
        }
        List<Method> methods = methods(type.getSuperclass(), mark);
        Map<String, Method> own = new TreeMap<>();
        for (Method method : type.getDeclaredMethods()) {
            if (method.isAnnotationPresent(mark) && !method.isBridge() && !overridesAny(method, methods)) {
                own.put(method.getName() + Arrays.toString(method.getParameterTypes()), method);
            }
        }
        methods.addAll(own.values());
        return methods;
    }

    private static boolean overridesAny(Method method, List<Method> inherited) {
        for (Method other : inherited) {
            int modifiers = other.getModifiers();
            if (!Modifier.isPrivate(modifiers) && !Modifier.isStatic(modifiers)
                    && other.getName().equals(method.getName())
                    && Arrays.equals(other.getParameterTypes(), method.getParameterTypes())) {
                return true;
            }
        }
        return false;
    }

    private static List<Method> fixtures(Class<?> type, Class<? extends Annotation> mark) {
        List<Method> methods = methods(type, mark);
        for (Method method : methods) {
            if (method.getParameterCount() > 0) {
                throw new IllegalArgumentException(
                        "the @" + mark.getSimpleName() + " method " + method.getName() + " cannot take arguments");
            }
            method.setAccessible(true);
        }
        return methods;
    }

    /** An instance that is ready for the trial. A field without a value keeps the one that it was initialized to. */
    Object create(Map<String, String> values) throws Throwable {
        Object instance;
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        } catch (NoSuchMethodException | InstantiationException unfit) {
            throw new IllegalArgumentException(type.getName() + " must be concrete, and constructed without arguments");
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
        for (Field field : parameters) {
            if (values.containsKey(field.getName())) {
                field.set(instance, parse(field, values.get(field.getName())));
            }
        }
        setUp(instance, Level.Trial);
        return instance;
    }

    void setUp(Object instance, Level level) throws Throwable {
        for (Method method : setUps) {
            if (method.getAnnotation(Setup.class).value() == level) {
                call(method, instance);
            }
        }
    }

    void tearDown(Object instance, Level level) throws Throwable {
        for (Method method : tearDowns) {
            if (method.getAnnotation(TearDown.class).value() == level) {
                call(method, instance);
            }
        }
    }

    private static void call(Method method, Object instance) throws Throwable {
        try {
            method.invoke(instance);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }

    private static Object parse(Field field, String text) {
        Class<?> type = field.getType();
        String mistake = "the parameter " + field.getName() + " is of type " + type.getSimpleName()
                + ", and cannot be `" + text + "`";
        for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
            if (((Enum<?>) constant).name().equals(text)) {
                return constant;
            }
        }
        try {
            Object value = convert(MethodType.methodType(type).wrap().returnType(), text);
            if (value != null) {
                return value;
            }
        } catch (NumberFormatException malformed) {
            throw new IllegalArgumentException(mistake);
        }
        throw new IllegalArgumentException(mistake);
    }

    private static Object convert(Class<?> boxed, String text) {
        switch (boxed.getName()) {
            case "java.lang.String":
                return text;
            case "java.lang.Byte":
                return Byte.valueOf(text);
            case "java.lang.Short":
                return Short.valueOf(text);
            case "java.lang.Integer":
                return Integer.valueOf(text);
            case "java.lang.Long":
                return Long.valueOf(text);
            case "java.lang.Float":
                return Float.valueOf(text);
            case "java.lang.Double":
                return Double.valueOf(text);
            case "java.lang.Character":
                return text.length() == 1 ? text.charAt(0) : null;
            case "java.lang.Boolean":
                return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? Boolean.valueOf(text) : null;
            default:
                return null;
        }
    }
}
