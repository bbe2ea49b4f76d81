import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Annotations, records, sealed classes and nests, as reflection and generated code see them. */
public class ClassAttributes {
    @Inherited
    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag {
        String value() default "plain \u00e9\u0000";
        long[] sizes() default {1, Long.MIN_VALUE};
        double weight() default 0.5;
        Class<?> kind() default int[].class;
        ElementType place() default ElementType.FIELD;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Unit {
        char value();
    }

    @Tag(value = "base", weight = -2)
    static class Annotated {
        @Tag @Unit('m') int length;

        @Tag("method")
        private @Unit('s') long time(int plain, @Tag("parameter") int marked) {
            return plain + marked;
        }
    }

    static class Heir extends Annotated {}

    sealed interface Term permits Literal, Sum, Open {}
    record Literal(@Tag("component") double value, char unit) implements Term {}
    record Sum(Term left, Term right, List<String> notes) implements Term {}
    non-sealed interface Open extends Term {}

    static String describe(Tag tag) {
        return tag.value().hashCode() + " " + Arrays.toString(tag.sizes()) + " " + tag.weight() + " " + tag.kind() + " " + tag.place();
    }

    static double evaluate(Term term) {
        if (term instanceof Sum sum) {
            return evaluate(sum.left()) + evaluate(sum.right());
        }
        return term instanceof Literal literal ? literal.value() : 0;
    }

    static List<String> sorted(Class<?>[] types) {
        return Arrays.stream(types).map(Class::getSimpleName).sorted().toList();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Method time = Annotated.class.getDeclaredMethod("time", int.class, int.class);
        System.out.println(describe(Heir.class.getAnnotation(Tag.class)) + " " + Heir.class.getDeclaredAnnotations().length);
        System.out.println(describe(Annotated.class.getDeclaredField("length").getAnnotation(Tag.class)));
        System.out.println(time.getAnnotation(Tag.class).value() + " " + ((Tag) time.getParameterAnnotations()[1][0]).value());
        System.out.println(time.getAnnotatedReturnType() + " " + Annotated.class.getDeclaredField("length").getAnnotatedType());

        for (RecordComponent component : Sum.class.getRecordComponents()) {
            System.out.println(component + " " + component.getGenericType() + " " + component.getAccessor().getName());
        }
        System.out.println(Literal.class.getRecordComponents()[0].getAnnotation(Tag.class).value());
        System.out.println(Arrays.toString(Literal.class.getDeclaredConstructors()[0].getParameters()));
        System.out.println(Sum.class.isRecord() + " " + Heir.class.isRecord() + " " + Heir.class.getRecordComponents());
        System.out.println(sorted(Term.class.getPermittedSubclasses()) + " " + Open.class.isSealed());
        System.out.println(Heir.class.getNestHost() + " " + sorted(Heir.class.getNestMembers()) + " " + Heir.class.isNestmateOf(Sum.class));
        System.out.println(sorted(ClassAttributes.class.getDeclaredClasses()));

        Set<Term> terms = new HashSet<>();
        Annotated nestmate = new Heir();
        double total = 0;
        for (int i = 0; i < 2000; i++) {
            Term term = new Sum(new Literal(i % 40, 'm'), new Literal(i % 2 == 0 ? Double.NaN : -0.0, 's'), List.of());
            total += (terms.add(term) ? 1 : 0) + nestmate.time(i, term.hashCode()) + evaluate(((Sum) term).left());
        }
        System.out.println(terms.size() + " " + total + " " + new Sum(new Literal(1, 'm'), null, List.of("note")));
    }
}
