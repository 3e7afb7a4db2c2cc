// Instance and static fields, volatile ones, and the card mark.
public class Fields {
    static final int[] TABLE = new int[4];
    static long total;
    int count;
    byte small;
    double weight;
    volatile int version;
    Fields next;

    static double read(Fields fields) {
        return fields.count + fields.small + fields.weight;
    }

    static void increment(Fields fields) {
        fields.count++;
    }

    static void link(Fields fields, Fields next) {
        fields.next = next;
    }

    static void unlink(Fields fields) {
        fields.next = null;
    }

    static void publish(Fields fields) {
        fields.version = fields.version + 1;
    }

    static void addToStatic(int amount) {
        total += amount;
    }

    static int[] constant() {
        return TABLE;
    }

    public static void main(String[] args) {
        Fields fields = new Fields();
        for (int i = 0; i < 300; i++) {
            read(fields);
            increment(fields);
            link(fields, fields);
            unlink(fields);
            publish(fields);
            addToStatic(i);
            constant();
        }
    }
}
