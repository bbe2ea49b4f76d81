package stressctl.litmus;

import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Holds an actor's code at one level of compilation, through WhiteBox. */
final class Levels {
    private static final int INTERPRETER = 0;
    private static final int BASELINE = 1;
    private static final int OPTIMIZED = 4;

    /** Those that the VM has under its flags, from the highest. None if it has no WhiteBox. */
    final List<Integer> available = new ArrayList<>();

    /** It is on the boot class path, which this class is not compiled against. */
    private Object whiteBox;

    Levels() throws ReflectiveOperationException, InterruptedException {
        try {
            whiteBox = Class.forName("jdk.test.whitebox.WhiteBox").getMethod("getWhiteBox").invoke(null);
            Method probe = Levels.class.getDeclaredMethod("probe");
            for (int level : new int[] {OPTIMIZED, BASELINE, INTERPRETER}) {
                hold(probe, level);
                if (compile(probe, level) == level) {
                    available.add(level);
                }
            }
        } catch (LinkageError | InvocationTargetException absent) {
            System.out.println("The VM chooses the actors' levels, since it has no WhiteBox: " + absent);
            available.clear();
        }
    }

    private static void probe() {}

    /** Drops a method's code, and keeps it from being compiled above {@code level}. */
    void hold(Method method, int level) throws ReflectiveOperationException, InterruptedException {
        call("clearMethodState", method);
        for (int above : new int[] {BASELINE, OPTIMIZED}) {
            if (above > level) {
                call("makeMethodNotCompilable", method, above, false);
                call("makeMethodNotCompilable", method, above, true);
            }
        }
        awaitCompiler(method);
        call("deoptimizeMethod", method, false);
        call("deoptimizeMethod", method, true);
    }

    /** Makes the first method a unit of compilation, with the others inlined into it. */
    void isolate(List<Method> code) throws ReflectiveOperationException {
        call("testSetDontInlineMethod", code.get(0), true);
        for (Method callee : code.subList(1, code.size())) {
            call("testSetForceInlineMethod", callee, true);
        }
    }

    /** Returns the level that the method then has, which the VM's flags may keep below the one that is asked for. */
    int compile(Method method, int level) throws ReflectiveOperationException, InterruptedException {
        awaitCompiler(method);
        if (level != INTERPRETER && levelOf(method) != level) {
            call("enqueueMethodForCompilation", method, level);
            awaitCompiler(method);
        }
        return levelOf(method);
    }

    private int levelOf(Method method) throws ReflectiveOperationException {
        return (Integer) call("getMethodCompilationLevel", method);
    }

    private void awaitCompiler(Method method) throws ReflectiveOperationException, InterruptedException {
        while ((Boolean) call("isMethodQueuedForCompilation", method)) {
            Thread.sleep(1);
        }
    }

    private Object call(String name, Object... arguments) throws ReflectiveOperationException {
        Class<?>[] types = new Class<?>[arguments.length];
        types[0] = Executable.class;
        for (int i = 1; i < types.length; i++) {
            types[i] = arguments[i] instanceof Boolean ? boolean.class : int.class;
        }
        return whiteBox.getClass().getMethod(name, types).invoke(whiteBox, arguments);
    }
}
