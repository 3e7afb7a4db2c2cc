import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import javax.tools.ToolProvider;

/**
 * Compiles many cases in one process, each on its own. The arguments are triples: source file, release, folder.
 * Each folder gets the classes, the compiler's messages in {@code javac.log}, and on success the file {@code built}.
 */
public class CompileEach {
    public static void main(String[] args) throws IOException {
        for (int i = 0; i < args.length; i += 3) {
            String source = args[i], release = args[i + 1], folder = args[i + 2];
            try (var log = new FileOutputStream(new File(folder, "javac.log"))) {
                int status = ToolProvider.getSystemJavaCompiler().run(null, log, log, "-g", "-nowarn", "-proc:none",
                        "-encoding", "UTF-8", "--release", release, "-cp", folder, "-d", folder, source);
                if (status == 0) {
                    new File(folder, "built").createNewFile();
                }
            }
        }
    }
}
