import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Its methods and constants are in another order. */
public class Subject implements Shape {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Mark {
        String value();
    }

    static class Unused {
        static final String TEXT = "second";
    }

    static class Late { }

    @Mark("second field")
    static int kept = 8;

    static String around(Runnable action) {
        action.run();
        return String.format("second version saw %d at %s", number(), new Throwable().getStackTrace()[0]);
    }

    int virtual() {
        return Math.toIntExact(2L);
    }

    @Mark("second method")
    static int number() {
        return 2;
    }
}
