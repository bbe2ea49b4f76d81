package vthreads;

import checks.Check;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import stressctl.Stresser;

/** More threads than there are carriers block in reads, and a number goes through all of them. */
public final class BlockingPipes {
    private static final int STAGES = 50;

    private BlockingPipes() {}

    public static void main(String[] args) throws Throwable {
        Pipe[] pipes = new Pipe[STAGES + 1];
        for (int i = 0; i < pipes.length; i++) {
            pipes[i] = Pipe.open();
        }
        Crowd stages = Crowd.virtual(STAGES, index -> {
            try (Pipe.SinkChannel next = pipes[index + 1].sink()) {
                ByteBuffer buffer = ByteBuffer.allocate(Long.BYTES);
                while (pipes[index].source().read(buffer.clear()) > 0) {
                    next.write(buffer.putLong(0, buffer.getLong(0) + 1).flip());
                }
            }
        });
        new Stresser(500).repeat(random -> {
            long sent = random.nextLong();
            ByteBuffer buffer = ByteBuffer.allocate(Long.BYTES).putLong(0, sent);
            pipes[0].sink().write(buffer);
            pipes[STAGES].source().read(buffer.clear());
            Check.equal(sent + STAGES, buffer.getLong(0), "the number after every stage");
        });
        pipes[0].sink().close();
        stages.join();
    }
}
