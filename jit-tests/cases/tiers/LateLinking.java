// A compiled loop reaches instructions that have never run. Each is linked when it is reached, the method is compiled
// again, and the loop moves to the new code with its variables intact, also on a thread that linked nothing.
// osr: LateLinking::phases
// recompiled: LateLinking::phases
// stress: 5000
public class LateLinking {
    interface Step {
        long apply(long value);
    }

    static class Counter {
        static int count = 5;
    }

    static class Box {
        double weight;
        Object content;
    }

    static class Mixer implements Step {
        public long apply(long value) {
            return value ^ value >>> 7;
        }
    }

    static class Broken {
        static int value = Integer.parseInt("none");
    }

    static volatile boolean isSpinning, mustStop;

    static String phases(int iterations, boolean spins) {
        long sum = 1;
        double weight = 0.5;
        int failures = 0;
        int[] recent = new int[8];
        Object kept = recent;
        for (int i = 0; spins ? !mustStop : i < iterations; i++) {
            if (spins) {
                isSpinning = true;
                i &= 0xFFF;
                continue;
            }
            sum = sum * 31 + recent[i & 7]++;
            if (i >= 20_000) sum += Counter.count++;
            if (i >= 30_000) {
                Box box = new Box();
                box.weight = weight + i;
                box.content = recent;
                weight = box.weight / 2;
                kept = box;
            }
            if (i >= 40_000 && kept instanceof Box box) sum += ((int[]) box.content)[3];
            if (i >= 50_000) sum = ((Step) new Mixer()).apply(sum) + new Box[i & 3].length;
            if (i >= 60_000) {
                int captured = i;
                Step step = value -> value + captured + "late".length();
                sum = step.apply(sum);
            }
            if (i >= 70_000 && i % 100 == 0) {
                try {
                    sum += Broken.value;
                } catch (ExceptionInInitializerError e) {
                    failures += 1000;
                } catch (NoClassDefFoundError e) {
                    failures++;
                }
            }
        }
        return sum + " " + weight + " " + failures + " " + recent[7] + " " + (kept == recent);
    }

    public static void main(String[] args) throws InterruptedException {
        String[] spun = new String[1];
        Thread spinner = new Thread(() -> spun[0] = phases(0, true));
        spinner.start();
        while (!isSpinning) Thread.yield();
        System.out.println(phases(80_000, false));
        mustStop = true;
        spinner.join();
        System.out.println(spun[0]);
    }
}
