package stressctl.jtreg;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs a class with TestNG. */
public final class TestNg {
    private final Api runner = new Api("org.testng.TestNG");
    private final Api result = new Api("org.testng.ITestResult");
    private final Api testMethod = new Api("org.testng.ITestNGMethod");
    private final Api skip = new Api("org.testng.SkipException");
    private final Methods methods = new Methods();

    private TestNg() throws Exception {}

    public static void run(Class<?> test) throws Exception {
        new TestNg().runClass(test);
    }

    private void runClass(Class<?> test) throws Exception {
        Object testNg = runner.type.getConstructor(boolean.class).newInstance(false);
        // In mixed mode, TestNG runs JUnit 4's methods too.
        runner.call(testNg, "setMixed", Boolean.getBoolean("stressctl.testng.mixed"));
        runner.call(testNg, "setTestClasses", (Object) new Class<?>[] {test});
        runner.call(testNg, "setOutputDirectory", ".");
        String query = System.getProperty("test.query");
        if (query != null) {
            Api interceptor = new Api("org.testng.IMethodInterceptor");
            runner.call(testNg, "setMethodInterceptor", interceptor.implement((name, given) -> only(query, given[0])));
        }
        for (String listener : Arrays.asList("org.testng.ITestListener", "org.testng.IConfigurationListener")) {
            runner.type
                    .getMethod("addListener", Class.forName("org.testng.ITestNGListener"))
                    .invoke(testNg, new Api(listener).implement(this::hear));
        }
        runner.call(testNg, "run");
        methods.conclude();
    }

    private List<Object> only(String name, Object instances) throws Exception {
        Api instance = new Api("org.testng.IMethodInstance");
        List<Object> chosen = new ArrayList<>();
        for (Object one : (List<?>) instances) {
            if (name.equals(testMethod.call(instance.call(one, "getMethod"), "getMethodName"))) {
                chosen.add(one);
            }
        }
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("the class has no test method " + name);
        }
        return chosen;
    }

    private Object hear(String event, Object[] arguments) throws Exception {
        // TestNG calls some listeners twice: with the result alone, and again with more.
        if (arguments == null || arguments.length != 1 || !result.type.isInstance(arguments[0])) {
            return null;
        }
        Object outcome = arguments[0];
        Object method = result.call(outcome, "getMethod");
        String type = ((Class<?>) testMethod.call(method, "getRealClass")).getName();
        String name = (String) testMethod.call(method, "getMethodName");
        Throwable thrown = (Throwable) result.call(outcome, "getThrowable");
        long start = (Long) result.call(outcome, "getStartMillis");
        long millis = Math.max(0, (Long) result.call(outcome, "getEndMillis") - start);
        switch (event) {
            case "onTestStart":
                methods.started(type, name);
                break;
            case "onTestSuccess":
            case "onTestFailedButWithinSuccessPercentage":
                methods.passed(type, name, millis);
                break;
            case "onTestSkipped":
                // TestNG also skips a method whose data provider or set-up threw.
                if (thrown == null || skip.type.isInstance(thrown)) {
                    methods.skipped(type, name, thrown == null ? "" : String.valueOf(thrown.getMessage()));
                } else {
                    methods.failed(type, name, "", 0, thrown);
                }
                break;
            case "onTestFailure":
            case "onTestFailedWithTimeout":
            case "onConfigurationFailure":
                Throwable cause = thrown == null ? new AssertionError("a listener has failed it") : thrown;
                methods.failed(type, name, describe((Object[]) result.call(outcome, "getParameters")), millis, cause);
                break;
            default:
                break;
        }
        return null;
    }

    /** A listener that throws would lose the failure, and a test's data may have any {@code toString}. */
    private static String describe(Object[] parameters) {
        try {
            return parameters.length == 0 ? "" : Wrapper.oneLine(Arrays.deepToString(parameters));
        } catch (RuntimeException | StackOverflowError unprintable) {
            return "";
        }
    }
}
