package agents;

import bytecode.ByteLoader;
import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** A Java agent that gives classes numbered versions. Its `main` writes its jar, for `-javaagent:agent.jar`. */
public final class Agent {
    /** A class returns this plus its version. It is odd enough to occur nowhere else in a class file. */
    public static final int STAMP = 0x5ea1_0000;

    private static final Path JAR = Path.of("agent.jar");
    private static Instrumentation instrumentation;

    private Agent() {}

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void agentmain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.putValue("Manifest-Version", "1.0");
        attributes.putValue("Premain-Class", Agent.class.getName());
        attributes.putValue("Agent-Class", Agent.class.getName());
        attributes.putValue("Can-Redefine-Classes", "true");
        attributes.putValue("Can-Retransform-Classes", "true");
        new JarOutputStream(Files.newOutputStream(JAR), manifest).close();
    }

    /** It attaches to its own VM, unless the command line has loaded it. */
    public static synchronized Instrumentation get() throws Exception {
        if (instrumentation == null) {
            main(new String[0]);
            VirtualMachine self = VirtualMachine.attach(String.valueOf(ProcessHandle.current().pid()));
            self.loadAgent(JAR.toAbsolutePath().toString());
            self.detach();
        }
        return instrumentation;
    }

    /** The class file with each {@link #STAMP} raised by the version. */
    public static byte[] stamped(byte[] original, int version) {
        ByteBuffer bytes = ByteBuffer.wrap(original.clone());
        for (int index = 0; index + Integer.BYTES <= original.length; index++) {
            if (bytes.getInt(index) == STAMP) {
                bytes.putInt(index, STAMP + version);
            }
        }
        return bytes.array();
    }

    /** All at once. */
    public static void redefine(int version, Class<?>... classes) throws Exception {
        ClassDefinition[] definitions = new ClassDefinition[classes.length];
        for (int index = 0; index < classes.length; index++) {
            definitions[index] = new ClassDefinition(classes[index], stamped(ByteLoader.bytesOf(classes[index]), version));
        }
        get().redefineClasses(definitions);
    }
}
