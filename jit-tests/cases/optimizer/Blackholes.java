// flags: -Xbatch -XX:CompileCommand=blackhole,Blackholes::consume* -XX:CompileCommand=dontinline,Blackholes::round
// modes: mixed
// stderr: CompileCommand=blackhole
// recompiled: Blackholes::round
// What goes into a blackhole is made, though nothing uses it. A method with a body is no blackhole.
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

public class Blackholes {
    static int calls;

    static void consume(Object object, double number) {}

    static void consumeAndCount() {
        calls++;
    }

    static void round(int number) {
        consume(new long[2], Math.sqrt(number));
        consumeAndCount();
    }

    public static void main(String[] arguments) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 200_000; i++) {
            round(i);
        }
        System.out.println((threads.getCurrentThreadAllocatedBytes() - before) / calls + " bytes in each of " + calls + " rounds");
    }
}
