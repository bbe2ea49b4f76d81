package org.openjdk.jcstress.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** What some outcomes mean for the verdict. */
@Inherited
@Repeatable(Outcome.Outcomes.class)
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Outcome {
    /** Each is an outcome, or a regular expression for some. The empty one stands for all others. */
    String[] id() default "";

    Expect expect();

    String desc() default "";

    @Inherited
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    @interface Outcomes {
        Outcome[] value();
    }
}
