package stressctl.litmus;

import static java.lang.invoke.MethodType.methodType;

import java.lang.reflect.Modifier;
import stressctl.classfile.ClassFile;

/** Calls a class's constructor from a generated subclass, since reflection would take longer than a sample does. */
public abstract class Maker {
    protected Maker() {}

    public abstract Object make();

    static Maker of(Class<?> type) throws ReflectiveOperationException {
        ClassFile file = new ClassFile(type, "Maker", Maker.class);
        file.method(Modifier.PUBLIC, "make", methodType(Object.class)).create(type).end();
        return (Maker) TestClass.create(file.define());
    }
}
