package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Becomes a {@code -XX:CompileCommand} for the method, or for all methods of the class. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.TYPE})
public @interface CompilerControl {
    Mode value();

    enum Mode {
        BREAK,
        PRINT,
        EXCLUDE,
        INLINE,
        DONT_INLINE,
        COMPILE_ONLY,
    }
}
