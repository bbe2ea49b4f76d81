package stressctl.litmus;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import stressctl.classfile.ClassFile;
import stressctl.classfile.Code;

/**
 * Calls one actor or arbiter on a range of samples. Each gets a generated subclass, so its loop is compiled by itself,
 * and has nothing in it that would order the accesses of one sample.
 */
public abstract class Sweep {
    private static final MethodType RUN =
            methodType(void.class, Object.class, Object[].class, Object[].class, int.class, int.class);
    private static final int RECEIVER = 1;
    private static final int STATES = 2;
    private static final int RESULTS = 3;
    private static final int FROM = 4;
    private static final int TO = 5;

    protected Sweep() {}

    /** The range is not empty. */
    public abstract void run(Object receiver, Object[] states, Object[] results, int from, int to);

    static Sweep of(TestClass test, Method method) throws ReflectiveOperationException {
        ClassFile file = new ClassFile(test.type, method.getName(), Sweep.class);
        Code code = file.method(Modifier.PUBLIC, "run", RUN).beginLoop();
        if (!Modifier.isStatic(method.getModifiers())) {
            (test.type == test.state ? code.elementAt(STATES, FROM) : code.load(RECEIVER)).cast(test.type);
        }
        for (Class<?> parameter : method.getParameterTypes()) {
            code.elementAt(parameter == test.state ? STATES : RESULTS, FROM).cast(parameter);
        }
        code.call(test.type, method).drop(method.getReturnType());
        code.increment(FROM).loadInt(FROM).loadInt(TO).repeatIfLess().end();
        return (Sweep) TestClass.create(file.define());
    }

    Method loop() throws NoSuchMethodException {
        return getClass().getMethod("run", RUN.parameterArray());
    }
}
