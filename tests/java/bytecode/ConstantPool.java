package bytecode;

import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** A class's constants (JVMS 4.4) and its bootstrap methods. Equal ones share an entry. */
final class ConstantPool {
    static final int FIELD = 9;
    static final int METHOD = 10;
    static final int INVOKE_DYNAMIC = 18;

    private static final int UTF8 = 1;
    private static final int INTEGER = 3;
    private static final int FLOAT = 4;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int STRING = 8;
    private static final int INTERFACE_METHOD = 11;
    private static final int NAME_AND_TYPE = 12;
    private static final int METHOD_HANDLE = 15;
    private static final int METHOD_TYPE = 16;
    private static final int DYNAMIC = 17;

    private static final int LAST_FIELD_KIND = 4;

    private final Table constants = new Table(1);
    private final Table bootstraps = new Table(0);

    int utf8(String text) {
        return constants.add(new Bytes().u1(UTF8).modifiedUtf8(text), 1);
    }

    int type(String internalName) {
        return pointing(CLASS, utf8(internalName));
    }

    int member(int tag, String owner, String name, String descriptor) {
        return pointing(tag, type(owner), nameAndType(name, descriptor));
    }

    int dynamic(int tag, String name, String descriptor, DirectMethodHandleDesc bootstrap, Object[] arguments) {
        Bytes specifier = new Bytes().u2(loadable(bootstrap)).u2(arguments.length);
        for (Object argument : arguments) {
            specifier.u2(loadable(argument));
        }
        return pointing(tag, bootstraps.add(specifier, 1), nameAndType(name, descriptor));
    }

    /** Of any {@link java.lang.constant.ConstantDesc}. */
    int loadable(Object value) {
        if (value instanceof Integer number) {
            return constants.add(new Bytes().u1(INTEGER).u4(number), 1);
        } else if (value instanceof Float number) {
            return constants.add(new Bytes().u1(FLOAT).u4(Float.floatToRawIntBits(number)), 1);
        } else if (value instanceof Long number) {
            return constants.add(new Bytes().u1(LONG).u8(number), 2);
        } else if (value instanceof Double number) {
            return constants.add(new Bytes().u1(DOUBLE).u8(Double.doubleToRawLongBits(number)), 2);
        } else if (value instanceof String text) {
            return pointing(STRING, utf8(text));
        } else if (value instanceof ClassDesc type) {
            return type(internalName(type));
        } else if (value instanceof MethodTypeDesc type) {
            return pointing(METHOD_TYPE, utf8(type.descriptorString()));
        } else if (value instanceof DirectMethodHandleDesc handle) {
            int methodTag = handle.isOwnerInterface() ? INTERFACE_METHOD : METHOD;
            int tag = handle.refKind() <= LAST_FIELD_KIND ? FIELD : methodTag;
            int member = member(tag, internalName(handle.owner()), handle.methodName(), handle.lookupDescriptor());
            return constants.add(new Bytes().u1(METHOD_HANDLE).u1(handle.refKind()).u2(member), 1);
        }
        DynamicConstantDesc<?> constant = (DynamicConstantDesc<?>) value;
        return dynamic(DYNAMIC, constant.constantName(), constant.constantType().descriptorString(),
                constant.bootstrapMethod(), constant.bootstrapArgs());
    }

    /** The class's attributes, which are at most its bootstrap methods. */
    Bytes attributes() {
        if (bootstraps.next == 0) {
            return new Bytes().u2(0);
        }
        return new Bytes().u2(1).u2(utf8("BootstrapMethods")).addSized(bootstraps.counted());
    }

    Bytes entries() {
        return constants.counted();
    }

    private static String internalName(ClassDesc type) {
        String descriptor = type.descriptorString();
        return type.isArray() ? descriptor : descriptor.substring(1, descriptor.length() - 1);
    }

    private int nameAndType(String name, String descriptor) {
        return pointing(NAME_AND_TYPE, utf8(name), utf8(descriptor));
    }

    private int pointing(int tag, int... indices) {
        Bytes entry = new Bytes().u1(tag);
        for (int index : indices) {
            entry.u2(index);
        }
        return constants.add(entry, 1);
    }

    private static final class Table {
        private final Map<ByteBuffer, Integer> indices = new HashMap<>();
        private final Bytes entries = new Bytes();
        private int next;

        Table(int firstIndex) {
            next = firstIndex;
        }

        int add(Bytes entry, int slots) {
            Integer known = indices.putIfAbsent(ByteBuffer.wrap(entry.toArray()), next);
            if (known != null) {
                return known;
            }
            entries.add(entry);
            next += slots;
            return next - slots;
        }

        Bytes counted() {
            return new Bytes().u2(next).add(entries);
        }
    }
}
