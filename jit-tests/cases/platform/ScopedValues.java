// Scoped values nest and stay with their thread, a shared arena closes under its readers, and main needs no `static`.
// release: 25
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CountDownLatch;

public class ScopedValues {
    static final ScopedValue<String> USER = ScopedValue.newInstance();

    void main() throws Exception {
        ScopedValue.where(USER, "outer").call(() -> {
            ScopedValue.where(USER, USER.get() + " inner").run(() -> {
                USER.get();
                System.gc();
                System.out.println(USER.get());
            });
            Thread.ofVirtual().start(() -> System.out.println(USER.orElse("unbound"))).join();
            System.out.println(USER.get());
            return null;
        });

        for (int round = 0; round < 10; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(64 << 20);
            CountDownLatch reading = new CountDownLatch(50_000);
            Thread reader = Thread.ofPlatform().start(() -> {
                try {
                    while (segment.get(ValueLayout.JAVA_LONG, 4096) == 0) reading.countDown();
                } catch (IllegalStateException closed) {
                    System.out.print("closed ");
                }
            });
            reading.await();
            arena.close();
            reader.join();
        }
        System.out.println(USER.isBound());
    }
}
