package stressctl.litmus;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;

/** The threads of a test, each of which can be pinned to a CPU. */
final class Crew {
    interface Task {
        void perform(int member) throws Exception;
    }

    private final List<ExecutorService> members = new ArrayList<>();
    private int[] cpus = {};

    Crew(int size) {
        for (int member = 1; member <= size; member++) {
            String name = "actor-" + member;
            members.add(Executors.newSingleThreadExecutor(work -> {
                Thread thread = new Thread(work, name);
                thread.setDaemon(true);
                return thread;
            }));
        }
    }

    int size() {
        return members.size();
    }

    /** Has each member perform the task. The first failure is thrown at once, since the others may wait for it. */
    void run(Task task) throws Throwable {
        BlockingQueue<Future<Void>> done = new LinkedBlockingQueue<>();
        for (int member = 0; member < size(); member++) {
            int own = member;
            new ExecutorCompletionService<>(members.get(member), done).submit(() -> {
                task.perform(own);
                return null;
            });
        }
        try {
            for (int member = 0; member < size(); member++) {
                done.take().get();
            }
        } catch (ExecutionException wrapped) {
            throw wrapped.getCause();
        }
    }

    <T> T callOn(int member, Callable<T> work) throws InterruptedException, ExecutionException {
        return members.get(member).submit(work).get();
    }

    /** Gives each member its CPU. Without any, they stay where they are. */
    void pin(int[] wanted) throws Throwable {
        if (wanted.length > 0 && wanted != cpus) {
            run(member -> pinThisThread(wanted[member]));
            cpus = wanted;
        }
    }

    /** Java has no call for it. */
    private static void pinThisThread(int cpu) throws IOException, InterruptedException {
        String thread = Files.readSymbolicLink(Paths.get("/proc/thread-self")).getFileName().toString();
        Process taskset =
                new ProcessBuilder("taskset", "-pc", Integer.toString(cpu), thread).redirectErrorStream(true).start();
        try (BufferedReader output = new BufferedReader(new InputStreamReader(taskset.getInputStream()))) {
            String said = output.lines().collect(Collectors.joining(" "));
            if (taskset.waitFor() != 0) {
                throw new IOException("cannot pin an actor to CPU " + cpu + ": " + said);
            }
        }
    }
}
