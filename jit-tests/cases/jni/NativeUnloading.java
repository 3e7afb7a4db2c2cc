// A library belongs to one class loader, whose classes JNI_OnLoad finds. When the loader is collected,
// JNI_OnUnload runs, and another loader may have the library.
import java.net.URL;
import java.net.URLClassLoader;

public class NativeUnloading {
    public static class Plugin implements Runnable {
        static native boolean wasFoundOnLoad();

        public void run() {
            System.loadLibrary("NativeUnloading");
            System.out.println("loaded, and found its class " + wasFoundOnLoad());
        }
    }

    static Runnable plugin() throws Exception {
        URL[] path = {NativeUnloading.class.getProtectionDomain().getCodeSource().getLocation()};
        return (Runnable) new URLClassLoader(path, null).loadClass("NativeUnloading$Plugin").getConstructor().newInstance();
    }

    static void loadTwice() throws Exception {
        Runnable first = plugin();
        first.run();
        try {
            plugin().run();
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e.getMessage().replaceAll("/\\S*", "PATH"));
        }
        java.lang.ref.Reference.reachabilityFence(first);
    }

    public static void main(String[] args) throws Exception {
        loadTwice();
        while (System.getProperty("unloaded") == null) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println("unloaded " + System.getProperty("unloaded"));
        plugin().run();
    }
}
