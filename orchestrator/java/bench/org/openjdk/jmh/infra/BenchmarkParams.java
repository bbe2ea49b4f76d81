package org.openjdk.jmh.infra;

import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.options.TimeValue;

/** How the benchmark is being run. */
public abstract class BenchmarkParams {
    /** The class's name and the method's, or the group's. */
    public abstract String getBenchmark();

    public abstract Mode getMode();

    public abstract TimeUnit getTimeUnit();

    public abstract int getOpsPerInvocation();

    public abstract int getForks();

    public abstract int getWarmupForks();

    public abstract IterationParams getWarmup();

    public abstract IterationParams getMeasurement();

    public abstract TimeValue getTimeout();

    public abstract int getThreads();

    /** How many threads of a group run each of its methods. */
    public abstract int[] getThreadGroups();

    public abstract Collection<String> getThreadGroupLabels();

    public abstract Collection<String> getParamsKeys();

    /** Null if there is no such parameter. */
    public abstract String getParam(String key);

    public String id() {
        StringBuilder id = new StringBuilder(getBenchmark()).append('-').append(getMode());
        for (String key : getParamsKeys()) {
            id.append('-').append(key).append('-').append(getParam(key).replaceAll("[^\\w.]", "_"));
        }
        return id.toString();
    }

    public boolean shouldSynchIterations() {
        return getMode() != Mode.SingleShotTime;
    }

    public String getJvm() {
        return System.getProperty("java.home") + "/bin/java";
    }

    public Collection<String> getJvmArgs() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments();
    }

    public String getJdkVersion() {
        return System.getProperty("java.version");
    }

    public String getVmName() {
        return System.getProperty("java.vm.name");
    }

    public String getVmVersion() {
        return System.getProperty("java.vm.version");
    }
}
