package stressctl.bench;

import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * One fork of a benchmark, whose arguments are its {@link Settings}. This thread only keeps the time.
 *
 * <p>It prints each iteration's score, and at the end writes them as JSON to the file that the property
 * {@code stressctl.scores} names.
 */
public final class Fork {
    /** A benchmark may replace {@code System.out}. */
    private final PrintStream out = System.out;
    private final Settings settings;
    private final Control control = Padding.create(Control.class);
    private final List<Worker> workers = new ArrayList<>();
    private final Team team;
    private final HeapMeter heap = HeapMeter.open();
    private final Scores scores;

    private Fork(Settings settings) throws Throwable {
        this.settings = settings;
        List<Operation> operations = new ArrayList<>();
        for (Method method : settings.subject.methods) {
            operations.add(Operation.of(settings.subject.owner, method));
        }
        States states = new States(settings);
        for (int index = 0; index < settings.getThreads(); index++) {
            ThreadParams place = new ThreadParams(index, settings.getThreads(), settings.getThreadGroups());
            workers.add(new Worker(settings, place, operations.get(place.getSubgroupIndex()), states, control));
        }
        states.checkParameters();
        team = new Team(workers);
        scores = new Scores(settings);
    }

    public static void main(String[] arguments) throws Throwable {
        String file = System.clearProperty("stressctl.scores");
        if (file == null) {
            new Fork(new Settings(arguments)).trial();
            return;
        }
        // It is opened first, since a benchmark may install a security manager.
        try (OutputStream report = new FileOutputStream(file)) {
            report.write(new Fork(new Settings(arguments)).trial().getBytes(StandardCharsets.UTF_8));
        }
    }

    private String trial() throws Throwable {
        IterationParams warmup = settings.getWarmup();
        IterationParams measurement = settings.getMeasurement();
        team.run(worker -> worker.beginTrial(warmup.getCount() > 0 ? warmup : measurement));
        phase("warmup", warmup);
        phase("measurement", measurement);
        team.run(Worker::endTrial);
        return scores.toJson();
    }

    private void phase(String name, IterationParams phase) throws Throwable {
        for (int number = 1; number <= phase.getCount(); number++) {
            out.println(name + " " + number + ": " + (float) iteration(phase) + " " + settings.scoreUnit());
        }
    }

    private double iteration(IterationParams phase) throws Throwable {
        control.startMeasurement = false;
        control.stopMeasurement = false;
        team.run(worker -> worker.beginIteration(phase));
        Iteration iteration = new Iteration(settings, team, phase);
        boolean isMetered = heap != null && phase.getType() == IterationType.MEASUREMENT;
        HeapMeter.Reading before = isMetered ? heap.read() : null;
        iteration.run();
        HeapMeter.Reading after = isMetered ? heap.read() : null;
        // A tear-down may still set the counters.
        team.run(Worker::endIteration);
        double score = scores.add(phase, workers);
        if (isMetered) {
            scores.addHeap(phase, workers, before, after);
        }
        return score;
    }
}
