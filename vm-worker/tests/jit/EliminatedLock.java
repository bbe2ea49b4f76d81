import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** Prints what a thread dump says below a compiled frame that has locked an object which never escapes. */
public class EliminatedLock {
    static void dumpIf(boolean isDue) throws JMException {
        if (isDue) {
            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            Object dump = ManagementFactory.getPlatformMBeanServer()
                    .invoke(commands, "threadPrint", new Object[1], new String[] {String[].class.getName()});
            System.out.println(dump.toString().split("lockOwn.*\\n")[1].lines().findFirst().orElseThrow());
        }
    }

    static void lockOwn(boolean isDue) throws JMException {
        synchronized (new EliminatedLock()) {
            dumpIf(isDue);
        }
    }

    public static void main(String[] args) throws JMException {
        for (int i = 20_000; i >= 0; i--) {
            lockOwn(i == 0);
        }
    }
}
