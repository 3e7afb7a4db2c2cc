// Walking one's own stack in batches, finding callers, and reading other threads' stacks.
import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

public class StackInspection {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Callee {
        static Class<?> caller() {
            return WALKER.getCallerClass();
        }
    }

    static long count(int depth) {
        if (depth > 0) return count(depth - 1);
        return WALKER.walk(frames -> frames.peek(frame -> new byte[1000].clone()).count());
    }

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Throwable {
        System.out.println(count(0) + " " + count(7) + " " + count(700));
        StackFrame top = WALKER.walk(frames -> frames.findFirst()).get();
        System.out.println(top + " " + top.getDescriptor() + " " + top.getMethodType() + " " + top.getDeclaringClass());
        Supplier<Class<?>> reference = Callee::caller;
        System.out.println(Callee.caller() + " " + reference.get() + " " + Callee.class.getDeclaredMethod("caller").invoke(null));
        System.out.println(MethodHandles.lookup().findStatic(Callee.class, "caller", MethodType.methodType(Class.class)).invoke());
        Supplier<Long> all = () -> StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES).walk(frames -> frames.count());
        System.out.println("with hidden frames " + all.get());

        CountDownLatch latch = new CountDownLatch(1);
        Thread waiter = new Thread(() -> await(latch), "waiter");
        System.out.println("before start " + waiter.getStackTrace().length);
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.yield();
        for (StackTraceElement[] trace : Arrays.asList(waiter.getStackTrace(), Thread.getAllStackTraces().get(waiter))) {
            System.out.println(trace[0].getMethodName() + " " + Arrays.stream(trace).filter(e -> "StackInspection.java".equals(e.getFileName())).count());
        }
        latch.countDown();
        waiter.join();
        System.out.println("after exit " + waiter.getStackTrace().length + " " + Thread.getAllStackTraces().containsKey(waiter));
    }
}
