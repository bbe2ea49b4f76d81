package app;

import java.util.Arrays;

/** Prints how it was started. */
public class Echo {
    public static void main(String[] args) {
        System.out.println(Arrays.toString(args) + " in " + Echo.class.getModule().getName());
        System.out.println(System.getProperty("greeting") + ", assertions " + Echo.class.desiredAssertionStatus());
    }
}
