// Defines one class in 50,000 loaders. With the argument "keep", none of them can be unloaded.
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

public class Loaders extends ClassLoader {
    static class Plugin {}

    public static void main(String[] args) throws IOException {
        byte[] bytes = Loaders.class.getResourceAsStream("Loaders$Plugin.class").readAllBytes();
        List<Class<?>> kept = new ArrayList<>();
        for (int i = 0; i < 50_000; i++) {
            Class<?> plugin = new Loaders().defineClass(null, bytes, 0, bytes.length);
            if (args.length > 0) kept.add(plugin);
        }
        System.out.println("done");
    }
}
