import java.io.InputStream;
import java.lang.module.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.Supplier;

/** Readability and exports decide linking. The two classes are renamed into packages, and defined in modules of a layer. */
public class ModuleAccess {
    public static class Lib { public static String get() { return "reached"; } }
    public static class App implements Supplier<String> { public String get() { return Lib.get(); } }

    static class Renaming extends ClassLoader {
        Renaming() { super(null); }

        protected Class<?> findClass(String name) throws ClassNotFoundException {
            String source = "ModuleAccess$" + name.substring(name.length() - 3) + ".class";
            try (InputStream in = ModuleAccess.class.getResourceAsStream(source)) {
                byte[] bytes = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1)
                    .replace("ModuleAccess$Lib", "the/provider/Lib").replace("ModuleAccess$App", "the/consumer/App")
                    .getBytes(StandardCharsets.ISO_8859_1);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (Exception e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static ModuleReference module(String name) {
        var descriptor = ModuleDescriptor.newModule(name).version("1.5");
        if (name.equals("consumer")) descriptor.exports("the.consumer"); else descriptor.packages(Set.of("the.provider"));
        return new ModuleReference(descriptor.build(), null) {
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
    }

    static void run(boolean reads, boolean exports) throws Exception {
        Map<String, ModuleReference> modules = Map.of("consumer", module("consumer"), "provider", module("provider"));
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.ofNullable(modules.get(name)); }
            public Set<ModuleReference> findAll() { return Set.copyOf(modules.values()); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), modules.keySet());
        ClassLoader loader = new Renaming();
        var controller = ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
        Module consumer = controller.layer().findModule("consumer").get(), provider = controller.layer().findModule("provider").get();
        if (reads) controller.addReads(consumer, provider);
        if (exports) controller.addExports(provider, "the.provider", consumer);
        Class<?> app = loader.loadClass("the.consumer.App");
        try {
            System.out.println(app.getModule() + " " + ((Supplier<?>) app.getConstructor().newInstance()).get());
        } catch (IllegalAccessError e) {
            System.out.println(e.getMessage() + " at " + e.getStackTrace()[0]);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 4; i++) {
            run((i & 1) != 0, (i & 2) != 0);
            System.gc();
        }
        System.out.println(int[].class.getModule() + " " + java.sql.Date[].class.getModule() + " " + String.class.getPackage());
    }
}
