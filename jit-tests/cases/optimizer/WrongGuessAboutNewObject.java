// flags: -Xbatch -XX:CompileCommand=dontinline,*::pause
// modes: mixed int
// The profile of a shared call has one class, and the optimiser learns only later that the receiver is of another. The
// code after that failed guess, which takes the object for what it isn't, must leave no mark on it.
public class WrongGuessAboutNewObject {
    abstract static class Shape {
        abstract int measure();

        int twice() {
            return 2 * measure();
        }
    }

    static final class Seen extends Shape {
        int[] sides = {1};

        int measure() {
            return sides[0];
        }
    }

    static final class Unseen extends Shape {
        int[] corners = {10};

        int measure() {
            return corners[0];
        }
    }

    static final class Holder {
        Shape shape;

        int measure() {
            return shape.twice();
        }
    }

    static void pause() { }

    static int seen() {
        Holder holder = new Holder();
        holder.shape = new Seen();
        return holder.measure();
    }

    static int unseen() {
        Holder holder = new Holder();
        holder.shape = new Unseen();
        pause();
        return holder.measure();
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 8000; i++) sum += seen();
        for (int i = 0; i < 100_000; i++) sum += unseen();
        System.out.println(sum);
    }
}
