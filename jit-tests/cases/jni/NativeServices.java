// The rest of JNI: monitors, direct buffers, defining and allocating, release modes, calls made with an
// exception pending, and local references that are deleted out of order without piling up.
// flags: -Xmx32m
// stderr: Exception in thread "main" java.lang.IllegalStateException: described
import java.nio.ByteBuffer;
import java.util.Arrays;

public class NativeServices {
    public static class Defined {
        public int value = 3;

        public String toString() {
            return "value " + value;
        }
    }

    static native int lock(Object object);

    static native int unlock(Object object);

    static native void lockOnThreadThatDetaches(Object object);

    static native ByteBuffer wrap();

    static native long sum(Object buffer);

    static native Class<?> define(ClassLoader loader, byte[] bytes);

    static native Object allocate(Class<?> type);

    static native void writeAndRelease(int[] array, int mode);

    static native void cleanUpAfterThrowing(Object[] log);

    static native void describe();

    static native int distinctReferencesInChain(int length);

    static native Module moduleOf(Class<?> type);

    static native String environment();

    static void attempt(java.util.concurrent.Callable<Object> action) {
        try {
            System.out.println(action.call());
        } catch (Throwable e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("NativeServices");
        Object first = new Object(), second = new Object();
        System.out.println(lock(first) + " " + lock(second) + " " + lock(second) + " " + unlock(first));
        System.gc();
        System.out.println(Thread.holdsLock(first) + " " + Thread.holdsLock(second));
        System.out.println(unlock(second) + " " + unlock(second) + " " + Thread.holdsLock(second));
        attempt(() -> unlock(second));
        attempt(() -> lock(null));
        lockOnThreadThatDetaches(first);
        synchronized (first) {
            System.out.println("released at detach");
        }

        ByteBuffer wrapped = wrap().put(0, (byte) 10);
        System.out.println(wrapped + " " + sum(wrapped) + " " + sum(wrapped.slice(1, 2)) + " " + sum(ByteBuffer.allocate(4)) + " " + sum(""));

        byte[] bytes = NativeServices.class.getResourceAsStream("NativeServices$Defined.class").readAllBytes();
        ClassLoader loader = new ClassLoader(null) {};
        Class<?> defined = define(loader, bytes);
        System.out.println((defined.getClassLoader() == loader) + " " + allocate(defined) + ", " + defined.getConstructor().newInstance());
        attempt(() -> define(loader, bytes));
        attempt(() -> define(loader, Arrays.copyOf(bytes, 20)));
        for (Class<?> type : new Class<?>[] {Number.class, Runnable.class, int[].class, int.class}) attempt(() -> allocate(type));

        for (int mode = 0; mode < 3; mode++) {
            int[] array = {1, 2};
            writeAndRelease(array, mode);
            System.out.println(Arrays.toString(array));
        }
        Object[] log = new Object[1];
        attempt(() -> {
            cleanUpAfterThrowing(log);
            return "not thrown";
        });
        System.out.println(log[0]);
        describe();
        System.out.println("references reused " + (distinctReferencesInChain(200_000) < 100));
        System.out.println(moduleOf(String.class) + " " + moduleOf(int[].class) + " " + moduleOf(NativeServices.class).isNamed());
        System.out.println(environment());
    }
}
