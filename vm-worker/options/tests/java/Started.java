import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.TreeMap;
import jdk.internal.misc.VM;

/** Prints what the VM was started with, in the form that the options' tests rebuild from their own parse. */
public final class Started {
    private static final String COMPARED =
            "my\\..*|jdk\\.module\\..*|sun\\.java\\..*|java\\.class\\.path|sun\\.nio\\.Max.*|.*IntegerCache.*";

    private Started() {}

    public static void main(String[] args) {
        new TreeMap<>(VM.getSavedProperties()).forEach((name, value) -> {
            if (name.matches(COMPARED)) {
                System.out.println(name + "=" + value);
            }
        });
        ManagementFactory.getRuntimeMXBean().getInputArguments().forEach(option -> System.out.println("vm " + option));
        List.of(args).forEach(argument -> System.out.println("main " + argument));
        for (Class<?> type : List.of(Started.class, String.class, java.util.concurrent.Future.class, List.class)) {
            System.out.println("assert " + type.desiredAssertionStatus());
        }
    }
}
