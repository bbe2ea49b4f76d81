package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The processes that run a benchmark, and their flags. An element that is left out is inherited. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Fork {
    int value() default -1;

    /** Processes that run first, and whose scores are dropped. */
    int warmups() default -1;

    /** Refused: the run's cells choose the VM. */
    String jvm() default "";

    String[] jvmArgs() default {};

    String[] jvmArgsPrepend() default {};

    String[] jvmArgsAppend() default {};
}
