package compiler;

import checks.Check;
import java.util.List;

/** A method that a command excludes stays interpreted, as does one that {@code compileonly} leaves out. */
public final class CompileCommands {
    private CompileCommands() {}

    private static int outsider(int value) {
        return value * value + 1;
    }

    public static void main(String[] args) {
        Check.alike(List.of(0), Subject.named("small").climb(), "the excluded method");
        Check.alike(List.of(0, 3, 4), Subject.named("looping").climb(), "its neighbour");
        Subject outsider =
                new Subject("outsider", Jit.method(CompileCommands.class, "outsider"), false, () -> outsider(3), 10);
        Check.alike(List.of(0), outsider.climb(), "a method of another class");
    }
}
