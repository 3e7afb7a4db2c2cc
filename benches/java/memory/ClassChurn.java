// Loads, runs until compiled and drops the given number of classes, and prints resident memory along the way.
// bench: skip
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

public class ClassChurn extends ClassLoader {
    public static class Plugin implements IntUnaryOperator {
        static final int[] TABLE = new int[16];

        @Override
        public int applyAsInt(int value) {
            return TABLE[value & 15] += value * 31 + 1;
        }
    }

    static long residentMegabytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096 >> 20;
    }

    public static void main(String[] args) throws Exception {
        int classes = Integer.parseInt(args[0]), checksum = 0;
        byte[] bytes = ClassChurn.class.getResourceAsStream("ClassChurn$Plugin.class").readAllBytes();
        for (int loaded = 1; loaded <= classes; loaded++) {
            Class<?> type = new ClassChurn().defineClass(null, bytes, 0, bytes.length);
            IntUnaryOperator plugin = (IntUnaryOperator) type.getConstructor().newInstance();
            for (int call = 0; call < 1000; call++) checksum += plugin.applyAsInt(call);
            if (loaded % (classes / 10) == 0) System.out.println(loaded + " classes: " + residentMegabytes() + " MB");
        }
        System.out.println("checksum " + checksum);
    }
}
