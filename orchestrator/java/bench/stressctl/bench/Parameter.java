package stressctl.bench;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;

/** Turns a parameter's text into the value of its field. */
final class Parameter {
    private Parameter() {}

    static Object parse(Field field, String text) {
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
