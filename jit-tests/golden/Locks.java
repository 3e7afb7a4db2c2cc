// Synchronized blocks and methods.
public class Locks {
    int count;

    static void block(Locks locks) {
        synchronized (locks) {
            locks.count++;
        }
    }

    synchronized int method() {
        return count;
    }

    static synchronized void staticMethod() {}

    public static void main(String[] args) {
        Locks locks = new Locks();
        for (int i = 0; i < 300; i++) {
            block(locks);
            locks.method();
            staticMethod();
        }
    }
}
