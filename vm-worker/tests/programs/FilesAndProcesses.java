import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** The JDK's native libraries at work: files, mappings, zip archives and child processes. */
public class FilesAndProcesses {
    static void files(Path folder) throws IOException {
        Path text = Files.write(Files.createDirectories(folder.resolve("a/b")).resolve("lines.txt"), List.of("one", "tw\u00f6"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), text);
        System.out.println(Files.size(link) + " " + Files.readAllLines(link).hashCode() + " " + Files.isSymbolicLink(link));
        Path data = folder.resolve("data");
        try (RandomAccessFile file = new RandomAccessFile(data.toFile(), "rw")) {
            file.seek(4096);
            file.writeLong(0x0102_0304_0506_0708L);
        }
        try (FileChannel channel = FileChannel.open(data, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
            for (int i = 0; i < 4096; i++) {
                mapped.put(i, (byte) (i * 7));
            }
            ByteBuffer read = ByteBuffer.allocate(16);
            channel.read(read, 4088);
            System.out.println(Arrays.toString(read.array()));
        }
        try (InputStream in = new FileInputStream(folder.resolve("absent").toFile())) {
            System.out.println(in.read());
        } catch (IOException e) {
            System.out.println(e.getClass().getName());
        }
        try {
            Files.delete(folder.resolve("a"));
        } catch (IOException e) {
            System.out.println(e.getClass().getName());
        }
    }

    static void archive(File path) throws IOException {
        byte[] content = new byte[20_000];
        for (int i = 0; i < content.length; i++) {
            content[i] = (byte) (i * i >> 9);
        }
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(path.toPath()))) {
            for (int entry = 0; entry < 20; entry++) {
                out.putNextEntry(new ZipEntry("entry" + entry));
                out.write(content, entry, content.length - entry);
            }
        }
        CRC32 crc = new CRC32();
        try (ZipFile zip = new ZipFile(path)) {
            for (ZipEntry entry : zip.stream().toList()) {
                crc.update(zip.getInputStream(entry).readAllBytes());
            }
            System.out.println(zip.size() + " entries, crc " + crc.getValue());
        }
    }

    static void processes(Path folder) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", "read -r line; echo \"$line $WORD\" *; exit 7").directory(folder.toFile());
        builder.environment().put("WORD", "child");
        Process child = builder.start();
        try (OutputStream in = child.getOutputStream()) {
            in.write("hello\n".getBytes(StandardCharsets.UTF_8));
        }
        System.out.println(child.inputReader().readLine() + ", status " + child.waitFor());
        Process waiting = new ProcessBuilder("/bin/cat").start();
        System.out.println(waiting.isAlive() + " " + waiting.toHandle().destroyForcibly() + " " + waiting.waitFor());
        try {
            new ProcessBuilder(folder.resolve("absent").toString()).start();
        } catch (IOException e) {
            System.out.println("no such program");
        }
    }

    public static void main(String[] args) throws Exception {
        Path folder = Files.createTempDirectory("files-and-processes");
        try {
            files(folder);
            archive(folder.resolve("archive.zip").toFile());
            processes(folder);
        } finally {
            try (Stream<Path> paths = Files.walk(folder)) {
                System.out.println(paths.sorted(Comparator.reverseOrder()).filter(path -> path.toFile().delete()).count() + " removed");
            }
        }
    }
}
