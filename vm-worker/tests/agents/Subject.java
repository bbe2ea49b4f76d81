import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

public class Subject implements Shape {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Mark {
        String value();
    }

    static class Unused {
        static final String TEXT = "first";
    }

    static class Late {
        static String text() {
            return "spare wheel";
        }
    }

    @Mark("first field")
    static int kept = 7;

    @Mark("first method")
    static int number() {
        return 1;
    }

    int virtual() {
        return 1;
    }

    static String around(Runnable action) {
        int before = number();
        action.run();
        return "first version saw " + before + " and " + number();
    }
}
