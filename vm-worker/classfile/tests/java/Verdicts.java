import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Links each length-prefixed class in the file "classes", in a loader of its own, and prints what happened. */
public final class Verdicts extends ClassLoader {
    private Verdicts() {}

    public static void main(String[] args) throws Exception {
        StringBuilder verdicts = new StringBuilder();
        ByteBuffer classes = ByteBuffer.wrap(Files.readAllBytes(Path.of("classes")));
        while (classes.hasRemaining()) {
            byte[] bytes = new byte[classes.getInt()];
            classes.get(bytes);
            verdicts.append(new Verdicts().judge(bytes, args)).append('\n');
        }
        System.out.print(verdicts);
    }

    /** Also calls the static methods named, which take nothing, and adds their results. */
    private String judge(byte[] bytes, String[] methods) throws ReflectiveOperationException {
        try {
            Class<?> defined = defineClass(null, bytes, 0, bytes.length);
            // This links the class, and runs none of its code.
            defined.getFields();
            StringBuilder verdict = new StringBuilder("Accepted");
            for (String method : methods) {
                verdict.append(' ').append(defined.getMethod(method).invoke(null));
            }
            return verdict.toString();
        } catch (LinkageError | SecurityException e) {
            return e.getClass().getSimpleName() + " " + String.valueOf(e.getMessage()).replaceAll("\\p{Cntrl}+", " ");
        }
    }
}
