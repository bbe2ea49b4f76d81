package bench;

/** A small piece of work. Every run does the same, and returns the same checksum on every VM. */
public interface Workload {
    long run() throws Throwable;
}
