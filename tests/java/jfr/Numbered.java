package jfr;

import jdk.jfr.Event;
import jdk.jfr.Name;

@Name(Numbered.NAME)
final class Numbered extends Event {
    static final String NAME = "test.Numbered";

    int number;

    static void emit(int number) {
        Numbered event = new Numbered();
        event.number = number;
        event.commit();
    }
}
