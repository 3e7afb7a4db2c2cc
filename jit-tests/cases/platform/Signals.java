// A handler in Java gets its signal, a broken pipe is an exception, and SIGTERM runs the shutdown hooks.
// exit: 143
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.Semaphore;
import sun.misc.Signal;

public class Signals {
    public static void main(String[] args) throws Exception {
        Semaphore arrivals = new Semaphore(0);
        Signal window = new Signal("WINCH");
        Signal.handle(window, signal -> arrivals.release());
        for (int i = 0; i < 3; i++) {
            Signal.raise(window);
            arrivals.acquire();
        }
        System.out.println(window + " " + window.getNumber() + " came three times");
        for (String name : new String[] {"KILL", "QUIT", "NONSENSE"}) {
            try {
                Signal.handle(new Signal(name), signal -> { });
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }

        Pipe pipe = Pipe.open();
        pipe.source().close();
        try {
            pipe.sink().write(ByteBuffer.allocate(1));
        } catch (IOException e) {
            System.out.println("the pipe is broken");
        }

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Signal.raise(new Signal("TERM"));
        arrivals.acquire();
    }
}
