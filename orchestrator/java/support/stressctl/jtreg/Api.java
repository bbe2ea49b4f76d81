package stressctl.jtreg;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** A public type of TestNG or JUnit. They are called by reflection, so that this library compiles without them. */
final class Api {
    final Class<?> type;

    /** The body of every method of an interface. */
    interface Handler {
        Object handle(String method, Object[] arguments) throws Exception;
    }

    Api(String name) throws ClassNotFoundException {
        type = Class.forName(name);
    }

    static boolean exists(String name) {
        try {
            return new Api(name).type != null;
        } catch (ClassNotFoundException inAnOlderVersion) {
            return false;
        }
    }

    /** Calls the method of that name which takes these arguments, and throws what it throws. */
    Object call(Object receiver, String name, Object... arguments) throws Exception {
        for (Method method : type.getMethods()) {
            if (method.getName().equals(name) && takes(method, arguments)) {
                try {
                    return method.invoke(receiver, arguments);
                } catch (InvocationTargetException wrapped) {
                    if (wrapped.getCause() instanceof Error) {
                        throw (Error) wrapped.getCause();
                    }
                    throw (Exception) wrapped.getCause();
                }
            }
        }
        throw new NoSuchMethodException(type.getName() + "." + name);
    }

    private static boolean takes(Method method, Object[] arguments) {
        Class<?>[] parameters = method.getParameterTypes();
        if (parameters.length != arguments.length) {
            return false;
        }
        for (int at = 0; at < parameters.length; at++) {
            Class<?> parameter = parameters[at] == boolean.class ? Boolean.class : parameters[at];
            if (!parameter.isInstance(arguments[at])) {
                return false;
            }
        }
        return true;
    }

    /** An instance of this interface. */
    Object implement(Handler handler) {
        Object identity = new Object();
        InvocationHandler dispatch = (proxy, method, arguments) -> {
            if (method.getDeclaringClass() != Object.class) {
                return handler.handle(method.getName(), arguments);
            }
            return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(identity);
        };
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, dispatch);
    }
}
