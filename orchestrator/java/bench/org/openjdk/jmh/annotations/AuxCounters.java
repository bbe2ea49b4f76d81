package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Reports the public fields and getters of a thread's state as secondary scores. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface AuxCounters {
    Type value() default Type.OPERATIONS;

    enum Type {
        /** Scored against the time, like the benchmark's own operations. */
        OPERATIONS,
        /** Added up. */
        EVENTS,
    }
}
