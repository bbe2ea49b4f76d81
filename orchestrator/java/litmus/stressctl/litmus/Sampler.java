package stressctl.litmus;

import java.lang.reflect.Method;
import java.util.List;

/** Runs a test over and over on a {@link Crew}, and tells a {@link Tally} what came of it. */
interface Sampler {
    /** The methods that make up the code of an actor. The first calls the others. */
    List<Method> codeOf(int actor) throws NoSuchMethodException;

    /** Takes at least one sample. Returns false if a thread was lost, so that there can be no more. */
    boolean sampleFor(long nanos) throws Throwable;
}
