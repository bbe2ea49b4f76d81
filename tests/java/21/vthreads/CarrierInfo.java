package vthreads;

import checks.Check;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import javax.management.JMException;
import javax.management.ObjectName;

/** A carrier counts as waiting for its virtual thread, whose frames and monitors are listed apart from its own. */
public final class CarrierInfo {
    private static volatile boolean mayEnd;

    private CarrierInfo() {}

    private static synchronized void spin(CountDownLatch spinning) {
        spinning.countDown();
        while (!mayEnd) {
            Thread.onSpinWait();
        }
    }

    private static String threadDump() throws JMException {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
    }

    public static void main(String[] args) throws Throwable {
        CountDownLatch spinning = new CountDownLatch(1);
        Thread mounted = Thread.startVirtualThread(() -> spin(spinning));
        spinning.await();
        ThreadInfo carrier = Arrays.stream(ManagementFactory.getThreadMXBean().dumpAllThreads(true, false))
                .filter(info -> info.getLockOwnerId() == mounted.threadId()).findAny().orElseThrow();
        String dump = threadDump();
        mayEnd = true;
        mounted.join();

        Check.same(Thread.State.WAITING, carrier.getThreadState(), "the carrier's state");
        Check.alike("jdk.internal.vm.Continuation", carrier.getStackTrace()[0].getClassName(), "its newest frame");
        Check.equal(0, carrier.getLockedMonitors().length, "the monitors that it holds");
        int carrying = dump.indexOf("Carrying virtual thread #" + mounted.threadId());
        int heading = dump.indexOf("Mounted virtual thread #" + mounted.threadId());
        Check.that(0 < carrying && carrying < heading && heading < dump.indexOf("CarrierInfo.spin"), dump);
    }
}
