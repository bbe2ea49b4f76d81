package stressctl.jtreg;

import java.io.PrintWriter;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a class with TestNG or the JUnit Platform. Both are called by reflection, so that this library compiles without
 * them. Like a failure of {@code main}, the first test method's failure arrives in an InvocationTargetException.
 */
final class Frameworks {
    private static final String LAUNCHER = "org.junit.platform.launcher.";

    private Frameworks() {}

    /** The class has no test method, or no data to call one with, or all of them were skipped. */
    static final class NothingRan extends Exception {
        private static final long serialVersionUID = 1;

        NothingRan(long skipped) {
            super(skipped == 0 ? "the class has no test method to run" : "every test method was skipped");
        }
    }

    static void runTestNg(Class<?> test) throws ReflectiveOperationException, NothingRan {
        Class<?> testNg = type("org.testng.TestNG");
        Class<?> adapter = type("org.testng.TestListenerAdapter");
        Class<?> result = type("org.testng.ITestResult");
        Object runner = testNg.getConstructor(boolean.class).newInstance(false);
        Object results = adapter.getConstructor().newInstance();
        testNg.getMethod("setTestClasses", Class[].class).invoke(runner, (Object) new Class<?>[] {test});
        testNg.getMethod("addListener", type("org.testng.ITestNGListener")).invoke(runner, results);
        call(testNg, runner, "run");

        List<?> skipped = (List<?>) call(adapter, results, "getSkippedTests");
        List<Object> suspects = new ArrayList<>((List<?>) call(adapter, results, "getConfigurationFailures"));
        suspects.addAll((List<?>) call(adapter, results, "getFailedTests"));
        // TestNG also skips a method whose data provider threw.
        suspects.addAll(skipped);
        List<Throwable> failures = new ArrayList<>();
        for (Object suspect : suspects) {
            Throwable thrown = (Throwable) call(result, suspect, "getThrowable");
            if (thrown != null && !type("org.testng.SkipException").isInstance(thrown)) {
                System.out.println("FAILED: " + call(result, suspect, "getName"));
                thrown.printStackTrace(System.out);
                failures.add(thrown);
            }
        }
        conclude(failures, ((List<?>) call(adapter, results, "getPassedTests")).size(), skipped.size());
    }

    static void runJUnit(Class<?> test) throws ReflectiveOperationException, NothingRan {
        Class<?> selectors = type("org.junit.platform.engine.discovery.DiscoverySelectors");
        Class<?> builder = type(LAUNCHER + "core.LauncherDiscoveryRequestBuilder");
        Object selector = selectors.getMethod("selectClass", Class.class).invoke(null, test);
        Object draft = call(builder, null, "request");
        builder.getMethod("selectors", List.class).invoke(draft, List.of(selector));

        Class<?> collector = type(LAUNCHER + "listeners.SummaryGeneratingListener");
        Object results = collector.getConstructor().newInstance();
        Object listeners = Array.newInstance(type(LAUNCHER + "TestExecutionListener"), 1);
        Array.set(listeners, 0, results);
        Object launcher = call(type(LAUNCHER + "core.LauncherFactory"), null, "create");
        type(LAUNCHER + "Launcher")
                .getMethod("execute", type(LAUNCHER + "LauncherDiscoveryRequest"), listeners.getClass())
                .invoke(launcher, call(builder, draft, "build"), listeners);

        Class<?> totals = type(LAUNCHER + "listeners.TestExecutionSummary");
        Object summary = call(collector, results, "getSummary");
        PrintWriter out = new PrintWriter(System.out);
        totals.getMethod("printFailuresTo", PrintWriter.class).invoke(summary, out);
        totals.getMethod("printTo", PrintWriter.class).invoke(summary, out);
        List<Throwable> failures = new ArrayList<>();
        for (Object failure : (List<?>) call(totals, summary, "getFailures")) {
            failures.add((Throwable) call(type(totals.getName() + "$Failure"), failure, "getException"));
        }
        long passed = (Long) call(totals, summary, "getTestsSucceededCount");
        conclude(failures, passed, (Long) call(totals, summary, "getTestsFoundCount") - passed);
    }

    private static void conclude(List<Throwable> failures, long passed, long skipped)
            throws InvocationTargetException, NothingRan {
        if (!failures.isEmpty()) {
            throw new InvocationTargetException(failures.get(0));
        }
        if (passed == 0) {
            throw new NothingRan(skipped);
        }
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(name);
    }

    private static Object call(Class<?> type, Object receiver, String method) throws ReflectiveOperationException {
        return type.getMethod(method).invoke(receiver);
    }
}
