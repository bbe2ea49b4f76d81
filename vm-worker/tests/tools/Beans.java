import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

/** Uses the beans for diagnostic commands and heap dumps. */
public class Beans {
    static final Beans[] KEPT = {new Beans(), new Beans(), new Beans()};

    static String run(String operation, String... arguments) throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName bean = new ObjectName("com.sun.management:type=DiagnosticCommand");
        MBeanOperationInfo info = Arrays.stream(server.getMBeanInfo(bean).getOperations())
                .filter(candidate -> candidate.getName().equals(operation)).findAny().orElseThrow();
        System.out.println(info.getDescriptor().getFieldValue("dcmd.name") + " takes " + info.getSignature().length);
        if (info.getSignature().length == 0) {
            return (String) server.invoke(bean, operation, null, null);
        }
        try {
            return (String) server.invoke(bean, operation, new Object[] {arguments}, new String[] {String[].class.getName()});
        } catch (RuntimeMBeanException refusal) {
            return refusal.getCause().toString();
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(run("gcRun").isEmpty());
        run("gcClassHistogram").lines().filter(line -> line.endsWith(" Beans"))
                .forEach(line -> System.out.println(line.trim().split(" +")[1] + " instances"));
        System.out.println(run("threadPrint", "-l").contains("Beans.main(Beans.java:"));
        System.out.println(run("vmFlags", "-none"));
        System.out.println(run("vmFlags", "-all\nGC.run"));
        System.out.println(run("jfrCheck").lines().findFirst().orElseThrow());
        System.out.println(run("vmSetFlag", "HeapDumpPath", "'a b'").isEmpty());

        HotSpotDiagnosticMXBean diagnostic = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.out.println(diagnostic.getVMOption("HeapDumpPath").getValue());
        for (String file : new String[] {"bean.hprof", "bean.hprof", "missing/bean.hprof"}) {
            try {
                diagnostic.dumpHeap(file, true);
                System.out.println("dumped");
            } catch (IOException refusal) {
                System.out.println(refusal.getMessage());
            }
        }
    }
}
