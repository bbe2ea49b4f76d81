import java.nio.file.Files;
import java.nio.file.Path;

/** Lives for as long as the files that it is given exist. A forked program has no input to wait for. */
public class Forked {
    public static void main(String[] arguments) throws Exception {
        for (String file : arguments) {
            while (Files.exists(Path.of(file))) {
                Thread.sleep(20);
            }
        }
    }
}
