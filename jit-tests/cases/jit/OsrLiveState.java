// Methods called once that become hot in a loop keep their live longs, doubles, references,
// pending operands and held monitors when execution moves to compiled code.
// osr: OsrLiveState::everyKind
// osr: OsrLiveState::locked
// osr: OsrLiveState::innerLoopFirst
public class OsrLiveState {
    static final int TURNS = 400_000;

    static String everyKind(long wide, float single, Object same) {
        byte small = -3;
        double real = 0.25;
        long untouched = wide * 0x100000001L;
        double negativeZero = -0.0 * single;
        int[] counts = new int[4];
        Object alias = same, late = null;
        for (int i = 0; i < TURNS; i++) {
            wide = wide * 6364136223846793005L + i;
            real += i * 0.125;
            single += 0.5f;
            small += 7;
            counts[(int) (wide >>> 62)]++;
            if (i == TURNS - 5) late = alias;
        }
        return wide + " " + real + " " + single + " " + small + " " + untouched + " " + negativeZero + " " + counts[2] + " " + (late == same);
    }

    static synchronized String locked(Object a, Object b) {
        long sum = 0;
        String inside;
        synchronized (a) {
            synchronized (b) {
                synchronized (a) {
                    for (int i = 0; i < TURNS; i++) {
                        sum += i ^ sum >> 3;
                        if (i == TURNS / 2) System.gc();
                    }
                }
                inside = Thread.holdsLock(a) + " " + Thread.holdsLock(b);
            }
        }
        return sum + " " + inside + " " + Thread.holdsLock(a) + " " + Thread.holdsLock(b);
    }

    static long innerLoopFirst() {
        long sum = 0;
        for (int outer = 0; outer < 3; outer++) {
            long scale = outer * 1000L + 1;
            for (int inner = outer; inner < TURNS; inner++) sum += inner * scale;
            sum ^= scale;
        }
        return sum;
    }

    static double pendingOperands(long base, double factor) {
        return base + factor * switch ((int) base & 1) {
            case 0 -> 0;
            default -> {
                int total = 0;
                for (int i = 0; i < TURNS; i++) total += i % 5;
                yield total;
            }
        };
    }

    static String leavesByException(int[] data) {
        int i = 0;
        double sum = 0;
        try {
            while (true) sum += data[i++] + 0.5;
        } catch (ArrayIndexOutOfBoundsException e) {
            return i + " " + sum;
        }
    }

    public static void main(String[] args) {
        System.out.println("every kind " + everyKind(-77, 1.5f, new Object()));
        System.out.println("locked " + locked(new Object(), new int[0]) + " " + Thread.holdsLock(OsrLiveState.class));
        System.out.println("inner loop first " + innerLoopFirst());
        System.out.println("pending operands " + (long) pendingOperands((1L << 40) + 1, 2.5));
        System.out.println("exception " + leavesByException(new int[TURNS]));
    }
}
