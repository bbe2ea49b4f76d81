package stressctl.jtreg;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Runs a class with the JUnit Platform. */
public final class JUnit {
    private static final String ENGINE = "org.junit.platform.engine.";
    private static final String LAUNCHER = "org.junit.platform.launcher.";

    /** Begins a query that is in the Platform's own syntax for selectors. */
    private static final String SELECTOR = "junit-select:";

    private final Api selectors = new Api(ENGINE + "discovery.DiscoverySelectors");
    private final Api result = new Api(ENGINE + "TestExecutionResult");
    private final Api methodSource = new Api(ENGINE + "support.descriptor.MethodSource");
    private final Api classSource = new Api(ENGINE + "support.descriptor.ClassSource");
    private final Api identifier = new Api(LAUNCHER + "TestIdentifier");
    private final Api listener = new Api(LAUNCHER + "TestExecutionListener");
    private final Methods methods = new Methods();
    private final Map<Object, Long> startNanos = new ConcurrentHashMap<>();
    private final Class<?> test;

    /** JUnit only logs what a listener throws, and a result that was lost might be a failure. */
    private volatile Throwable lost;

    private JUnit(Class<?> test) throws Exception {
        this.test = test;
    }

    public static void run(Class<?> test) throws Exception {
        new JUnit(test).runClass();
    }

    private void runClass() throws Exception {
        Thread.currentThread().setContextClassLoader(test.getClassLoader());
        Api builder = new Api(LAUNCHER + "core.LauncherDiscoveryRequestBuilder");
        Object request = builder.call(null, "request");
        String query = System.getProperty("test.query", "");
        builder.call(request, "selectors", select(query));
        builder.call(request, "configurationParameter", "junit.platform.discovery.issue.severity.critical", "INFO");
        if (System.getProperty("java.io.tmpdir").equals(System.getProperty("user.dir"))) {
            // The runner keeps the scratch folder of a failure, and removes that of a pass.
            builder.call(request, "configurationParameter", "junit.jupiter.tempdir.cleanup.mode.default", "NEVER");
        }
        if (query.isEmpty() && !Api.exists(ENGINE + "DiscoveryIssue")) {
            Undiscoverable.report(test, methods);
        }

        Object listeners = Array.newInstance(listener.type, 1);
        Array.set(listeners, 0, listener.implement(this::hear));
        Object launcher = new Api(LAUNCHER + "core.LauncherFactory").call(null, "create");
        new Api(LAUNCHER + "Launcher").call(launcher, "execute", builder.call(request, "build"), listeners);
        if (lost != null) {
            throw new IllegalStateException("the result of a method was lost", lost);
        }
        methods.conclude();
    }

    private List<Object> select(String query) throws Exception {
        if (query.isEmpty()) {
            return Collections.singletonList(selectors.call(null, "selectClass", test));
        }
        if (query.startsWith(SELECTOR)) {
            Optional<?> parsed = (Optional<?>) selectors.call(null, "parse", query.substring(SELECTOR.length()));
            return Collections.singletonList(parsed.orElseThrow(() -> new IllegalArgumentException(query)));
        }
        List<Object> chosen = new ArrayList<>();
        for (Class<?> owner = test; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equals(query)) {
                    chosen.add(selectors.call(null, "selectMethod", test, method));
                }
            }
        }
        if (chosen.isEmpty()) {
            // It may be an interface's. If it is nobody's, JUnit says so.
            chosen.add(selectors.call(null, "selectMethod", test, query));
        }
        return chosen;
    }

    private Object hear(String event, Object[] arguments) {
        try {
            if (event.equals("executionStarted")) {
                started(new Node(arguments[0]));
            } else if (event.equals("executionFinished")) {
                finished(new Node(arguments[0]), arguments[1]);
            } else if (event.equals("executionSkipped")) {
                Node node = new Node(arguments[0]);
                methods.skipped(node.type, node.method, String.valueOf(arguments[1]));
            }
        } catch (Exception | Error problem) {
            lost = problem;
        }
        return null;
    }

    private void started(Node node) {
        startNanos.put(node.id, System.nanoTime());
        if (node.isTest) {
            methods.started(node.type, node.method);
        }
    }

    /** A container, such as a class, is reported only if it did not pass: its set-up threw, or it was aborted. */
    private void finished(Node node, Object outcome) throws Exception {
        Long start = startNanos.remove(node.id);
        long millis = start == null ? 0 : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        String status = result.call(outcome, "getStatus").toString();
        Throwable thrown = (Throwable) ((Optional<?>) result.call(outcome, "getThrowable")).orElse(null);
        if (status.equals("FAILED")) {
            Throwable cause = thrown == null ? new AssertionError("it failed without an exception") : thrown;
            methods.failed(node.type, node.method, node.invocation, millis, cause);
        } else if (status.equals("ABORTED")) {
            methods.skipped(node.type, node.method, thrown == null ? "" : String.valueOf(thrown.getMessage()));
        } else if (node.isTest) {
            methods.passed(node.type, node.method, millis);
        }
    }

    /** A test or a container of tests, with the method that it comes from. */
    private final class Node {
        final Object id;
        final boolean isTest;
        final String type;
        final String method;
        final String invocation;

        Node(Object node) throws Exception {
            id = identifier.call(node, "getUniqueId");
            isTest = (Boolean) identifier.call(node, "isTest");
            String shown = (String) identifier.call(node, "getDisplayName");
            Object source = ((Optional<?>) identifier.call(node, "getSource")).orElse(null);
            if (methodSource.type.isInstance(source)) {
                type = (String) methodSource.call(source, "getClassName");
                method = (String) methodSource.call(source, "getMethodName");
                invocation = shown.equals(method) || shown.startsWith(method + "(") ? "" : shown;
            } else {
                boolean isClass = classSource.type.isInstance(source);
                type = isClass ? (String) classSource.call(source, "getClassName") : test.getName();
                method = isTest ? shown : "<class>";
                invocation = "";
            }
        }
    }
}
