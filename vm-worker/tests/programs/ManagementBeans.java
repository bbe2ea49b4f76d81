// flags: -Xmx64m -Dgreeting=hello
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;

/** The runtime and compilation MXBeans agree with the process that they describe. */
public class ManagementBeans {
    public static void main(String[] args) throws InterruptedException {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(runtime.getInputArguments().containsAll(java.util.List.of("-Xmx64m", "-Dgreeting=hello")));
        System.out.println(runtime.getSpecVersion() + " " + runtime.getSystemProperties().get("greeting"));
        System.out.println(runtime.getVmName().endsWith(" Server VM") + " " + (runtime.getPid() == ProcessHandle.current().pid()));
        System.out.println(runtime.getClassPath().equals(System.getProperty("java.class.path")));
        long uptime = runtime.getUptime();
        Thread.sleep(20);
        long age = System.currentTimeMillis() - runtime.getStartTime();
        System.out.println("uptime grows: " + (runtime.getUptime() > uptime) + ", started within the hour: " + (age > 0 && age < 3_600_000));

        CompilationMXBean compilation = ManagementFactory.getCompilationMXBean();
        boolean interpreted = System.getProperty("java.vm.info").startsWith("interpreted");
        System.out.println("a compiler unless interpreted: " + (interpreted == (compilation == null)));
        System.out.println(interpreted || compilation.isCompilationTimeMonitoringSupported() && compilation.getTotalCompilationTime() >= 0);

        Runtime process = Runtime.getRuntime();
        System.out.println(process.freeMemory() <= process.maxMemory() && process.totalMemory() <= process.maxMemory());
        System.out.println((process.availableProcessors() > 0) + " " + Runtime.version().feature());
    }
}
