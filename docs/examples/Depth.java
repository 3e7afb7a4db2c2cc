// Counts the frames that fit on the stack.
public class Depth {
    static int depth;

    static void descend() {
        depth++;
        descend();
    }

    public static void main(String[] args) {
        try {
            descend();
        } catch (StackOverflowError e) {
            System.out.println(depth + " frames");
        }
    }
}
