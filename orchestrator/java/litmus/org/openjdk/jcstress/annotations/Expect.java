package org.openjdk.jcstress.annotations;

/** The last two fail the test when they are seen. */
public enum Expect {
    ACCEPTABLE,
    ACCEPTABLE_INTERESTING,
    FORBIDDEN,
    UNKNOWN,
}
