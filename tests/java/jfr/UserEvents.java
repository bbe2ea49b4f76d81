package jfr;

import checks.Check;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import jdk.jfr.AnnotationElement;
import jdk.jfr.Event;
import jdk.jfr.EventFactory;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.Registered;
import jdk.jfr.SettingControl;
import jdk.jfr.SettingDefinition;
import jdk.jfr.Timestamp;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedEvent;

/** A program's own events are read back as they were committed, and obey their settings. */
public final class UserEvents {
    private static final Instant LOADED = Instant.now();

    static final class Values extends Event {
        boolean flag = true;
        byte small = -2;
        char letter = '\u20ac';
        short medium = -300;
        int number = Integer.MIN_VALUE;
        long large = Long.MIN_VALUE + 1;
        float single = 1.5f;
        double precise = -1e300;
        @Timestamp(Timestamp.TICKS)
        long firstTick = 1;
        String text;
        Class<?> type = String[].class;
        Thread thread = Thread.currentThread();
    }

    public static final class Minimum extends SettingControl {
        private String value = "0";

        @Override
        public String combine(Set<String> values) {
            return values.iterator().next();
        }

        @Override
        public void setValue(String value) {
            this.value = value;
        }

        @Override
        public String getValue() {
            return value;
        }
    }

    abstract static class Base extends Event {
        int number;

        /** Reflection on this class loads its subclass. */
        static Derived create(int number) {
            Derived event = new Derived();
            event.number = number;
            return event;
        }

        @SettingDefinition
        boolean minimum(Minimum control) {
            return number >= Integer.parseInt(control.getValue());
        }
    }

    static final class Derived extends Base {
        long own = 7;
    }

    @Registered(false)
    static final class Manual extends Event {}

    static final class Periodic extends Event {}

    private UserEvents() {}

    private static void commitWithText(String text) {
        Values event = new Values();
        event.text = text;
        event.commit();
    }

    private static void valuesComeBack() throws Throwable {
        // One that is repeated goes to the pool of strings, and the last is larger than a thread's buffer.
        String pooled = "a text that is worth pooling \ud83d\ude80";
        List<String> texts = List.of("", pooled, pooled, pooled, "x\u00e9".repeat(100_000));
        List<RecordedEvent> events =
                Recordings.during(() -> texts.forEach(UserEvents::commitWithText), Values.class.getName());
        Check.alike(texts, events.stream().map(event -> event.getString("text")).sorted().toList(), "the texts");

        RecordedEvent event = events.get(0);
        List<Object> primitives = List.of("flag", "small", "letter", "medium", "number", "large", "single", "precise")
                .stream().map(event::<Object>getValue).toList();
        Check.alike(
                List.of(true, (byte) -2, '\u20ac', (short) -300, Integer.MIN_VALUE, Long.MIN_VALUE + 1, 1.5f, -1e300),
                primitives, "the primitives");
        Check.that(event.getInstant("firstTick").isBefore(LOADED), "ticks are counted from before the program");
        Check.alike(String[].class.getName(), event.getClass("type").getName(), "the class");
        Check.alike("bootstrap", event.getClass("type").getClassLoader().getName(), "its loader");
        Check.equal(Thread.currentThread().getId(), event.getThread("thread").getJavaThreadId(), "the thread");
        Check.alike(Thread.currentThread().getName(), event.getThread().getJavaName(), "the event's thread");
        String group = Thread.currentThread().getThreadGroup().getName();
        Check.alike(group, event.getThread().getThreadGroup().getName(), "its group");
        Check.alike(List.of("commitWithText"), Recordings.callers(event, 1), "the top frame");
    }

    private static void inheritsFieldsAndSettings() throws Throwable {
        try (Recording recording = new Recording()) {
            recording.enable(Derived.class).with("minimum", "2").withoutStackTrace();
            Check.Action commit = () -> List.of(1, 2, 3).forEach(number -> Base.create(number).commit());
            List<RecordedEvent> events = Recordings.during(commit, recording);
            Check.alike(List.of(2, 3), Recordings.numbers("number", events), "the events that the setting lets pass");
            Check.equal(7, events.get(0).getLong("own"), "the subclass's field");
            Check.alike(null, events.get(0).getStackTrace(), "a stack trace that was turned off");
        }
    }

    private static int countSlowerThan(Duration threshold) throws Throwable {
        try (Recording recording = new Recording()) {
            recording.enable(Numbered.class).withThreshold(threshold);
            return Recordings.during(() -> {
                Numbered event = new Numbered();
                event.begin();
                Thread.sleep(20);
                event.commit();
            }, recording).size();
        }
    }

    private static void needsRegistration() throws Throwable {
        List<RecordedEvent> events = Recordings.during(() -> {
            Manual early = new Manual();
            early.begin();
            early.commit();
            FlightRecorder.register(Manual.class);
            new Manual().commit();
        });
        Recordings.only("a class that was registered late", events);
    }

    private static void runsAHookOfAnUnusedClass() throws Throwable {
        Runnable hook = () -> new Periodic().commit();
        FlightRecorder.addPeriodicEvent(Periodic.class, hook);
        try (Recording recording = new Recording()) {
            recording.enable(Periodic.class).with("period", "endChunk");
            Recordings.only("a periodic hook", Recordings.during(() -> {}, recording));
        }
        FlightRecorder.removePeriodicEvent(hook);
    }

    private static void canBeMadeAtRunTime() throws Throwable {
        EventFactory factory = EventFactory.create(
                List.of(new AnnotationElement(Name.class, "test.Made")),
                List.of(new ValueDescriptor(int.class, "number")));
        List<RecordedEvent> events = Recordings.during(() -> {
            Event event = factory.newEvent();
            event.set(0, 42);
            event.commit();
        });
        Check.alike(List.of(42), Recordings.numbers("number", Recordings.named("test.Made", events)), "its field");
    }

    public static void main(String[] args) throws Throwable {
        Check.that(!new Values().isEnabled() && !Base.create(1).shouldCommit(), "events are off without a recording");
        Check.that(!FlightRecorder.isInitialized(), "an event class alone starts no recorder");
        valuesComeBack();
        inheritsFieldsAndSettings();
        Check.equal(1, countSlowerThan(Duration.ofMillis(10)), "the events above a threshold");
        Check.equal(0, countSlowerThan(Duration.ofHours(1)), "the events below a threshold");
        needsRegistration();
        runsAHookOfAnUnusedClass();
        canBeMadeAtRunTime();
    }
}
