// Reading or writing a mapping whose file has shrunk is an InternalError, singly and in bulk.
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

public class ShrunkenFile {
    static void attempt(String label, Runnable access) {
        try {
            access.run();
            // A VM may throw some time after the access.
            Thread.sleep(1);
            System.out.println(label + " works");
        } catch (InternalError | InterruptedException e) {
            System.out.println(label + " " + e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        try (FileChannel channel = FileChannel.open(Path.of("shrinking.bin"), StandardOpenOption.CREATE,
                StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            channel.truncate(4096);
            attempt("get", () -> mapped.getLong(8192));
            attempt("put", () -> mapped.putInt(8192, 1));
            attempt("bulk get", () -> mapped.get(0, new byte[10_000]));
            attempt("bulk put", () -> mapped.put(0, new byte[10_000]));
            attempt("what is left", () -> mapped.get(0, new byte[4096]));
        }
    }
}
