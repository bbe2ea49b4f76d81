package stressctl;

/** Thrown from a test's {@code main} to say that the test cannot run here. The test is reported as skipped. */
public class SkippedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SkippedException(String reason) {
        super(reason);
    }

    public SkippedException(String reason, Throwable cause) {
        super(reason, cause);
    }
}
