package stressctl.litmus;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Mode;
import org.openjdk.jcstress.annotations.Result;
import org.openjdk.jcstress.annotations.Signal;
import org.openjdk.jcstress.annotations.State;

/** The parts of a {@link JCStressTest}, checked against each other before any of them runs. */
final class TestClass {
    final Class<?> type;
    final Mode mode;
    /** In the order of their names. */
    final List<Method> actors;
    /** These four are null where the test has none. */
    final Method arbiter;
    final Method signal;
    final Class<?> state;
    final Class<?> result;

    TestClass(Class<?> type) throws NoSuchMethodException {
        this.type = type;
        mode = type.getAnnotation(JCStressTest.class).value();
        actors = marked(Actor.class);
        arbiter = only(marked(Arbiter.class), "@Arbiter method");
        signal = only(marked(Signal.class), "@Signal method");
        List<Class<?>> states = new ArrayList<>();
        List<Class<?>> results = new ArrayList<>();
        if (type.isAnnotationPresent(State.class)) {
            states.add(type);
        }
        List<Method> all = new ArrayList<>(actors);
        all.addAll(marked(Arbiter.class));
        all.addAll(marked(Signal.class));
        for (Method method : all) {
            for (Class<?> parameter : method.getParameterTypes()) {
                if (parameter.isAnnotationPresent(State.class)) {
                    states.add(parameter);
                } else if (parameter.isAnnotationPresent(Result.class) && mode == Mode.Continuous) {
                    results.add(parameter);
                } else if (parameter != Thread.class || mode != Mode.Termination) {
                    throw mistake("cannot pass a " + parameter.getName() + " to " + method.getName());
                }
            }
        }
        state = only(states, "@State class");
        result = only(results, "@Result class");
        check();
    }

    private void check() throws NoSuchMethodException {
        if (mode == Mode.Termination) {
            if (actors.size() != 1 || signal == null || arbiter != null) {
                throw mistake("needs one @Actor, one @Signal and no @Arbiter, as a test of termination");
            }
        } else if (signal != null) {
            throw mistake("has a @Signal, which needs Mode.Termination");
        } else if (actors.isEmpty() || state == null || result == null) {
            throw mistake("needs an @Actor, a @State and a @Result");
        } else if (result.getMethod("equals", Object.class).getDeclaringClass() == Object.class) {
            throw mistake("has the result " + result.getName() + ", which needs equals, hashCode and toString");
        }
    }

    /** What the methods are called on, if that is not the state. Otherwise null. */
    Object newReceiver() throws ReflectiveOperationException {
        return type == state ? null : create(type);
    }

    static Object create(Class<?> type) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    private List<Method> marked(Class<? extends Annotation> mark) {
        List<Method> methods = new ArrayList<>();
        for (Method method : type.getDeclaredMethods()) {
            if (method.isAnnotationPresent(mark) && !method.isBridge()) {
                if (Modifier.isPrivate(method.getModifiers())) {
                    throw mistake("has the private @" + mark.getSimpleName() + " " + method.getName());
                }
                method.setAccessible(true);
                methods.add(method);
            }
        }
        methods.sort(Comparator.comparing(Method::getName));
        return methods;
    }

    private <T> T only(List<T> found, String what) {
        if (found.stream().distinct().count() > 1) {
            throw mistake("has more than one " + what);
        }
        return found.isEmpty() ? null : found.get(0);
    }

    private IllegalArgumentException mistake(String what) {
        return new IllegalArgumentException(type.getName() + " " + what);
    }
}
