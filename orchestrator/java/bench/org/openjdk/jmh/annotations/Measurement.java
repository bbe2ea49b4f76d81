package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/** The iterations that count. An element that is left out is inherited. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Measurement {
    int iterations() default -1;

    int time() default -1;

    TimeUnit timeUnit() default TimeUnit.SECONDS;

    /** How many calls count as one operation. */
    int batchSize() default -1;
}
