// collectors: all
// modes: mixed
// A heap dump is well formed, leads nowhere outside itself, and holds the values and the roots that the program has.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

public class HeapDumps {
    static class Base {
        long big = -2;
        char letter = 'é';
    }

    static class Sample extends Base {
        static double ratio = 1.5;
        boolean truth = true;
        short small = -3;
        int[] numbers = new int[400_000];
    }

    record Field(String name, int type) {}

    record Type(long parent, List<Field> fields, Map<String, Long> statics) {}

    static final int[] SIZES = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    static final Map<Long, String> texts = new HashMap<>(), classNames = new HashMap<>();
    static final Map<Long, Type> types = new HashMap<>();
    static final Map<Long, ByteBuffer> contents = new HashMap<>();
    static final Map<Long, Long> typeOf = new HashMap<>();
    static final Set<Long> mentioned = new HashSet<>(), inFrames = new HashSet<>();

    static ByteBuffer take(ByteBuffer in, int size) {
        ByteBuffer part = in.slice(in.position(), size);
        in.position(in.position() + size);
        return part;
    }

    static long value(ByteBuffer in, int type) {
        long value = 0;
        for (int i = 0; i < SIZES[type]; i++) {
            value = value << 8 | in.get() & 0xFF;
        }
        if (type == 2) {
            mentioned.add(value);
        }
        return value;
    }

    static Type readClass(ByteBuffer in) {
        Type type = new Type(value(in.position(in.position() + 4), 2), new ArrayList<>(), new TreeMap<>());
        for (int i = 0; i < 5; i++) {
            value(in, 2);
        }
        take(in, 6);
        for (int count = in.getChar(); count > 0; count--) {
            type.statics.put(texts.get(in.getLong()), value(in, in.get()));
        }
        for (int count = in.getChar(); count > 0; count--) {
            type.fields.add(new Field(texts.get(in.getLong()), in.get()));
        }
        return type;
    }

    static void readItem(ByteBuffer in) {
        int tag = in.get() & 0xFF;
        long id = value(in, 2);
        switch (tag) {
            case 0x05, 0x07, 0xFF -> {}
            case 0x01, 0x02, 0x08 -> in.getLong();
            case 0x03 -> {
                inFrames.add(id);
                in.getLong();
            }
            case 0x20 -> types.put(id, readClass(in));
            case 0x21 -> {
                typeOf.put(id, value(in.position(in.position() + 4), 2));
                contents.put(id, take(in, in.getInt()));
            }
            case 0x22 -> {
                for (int left = (int) in.getLong(); left >= 0; left--) {
                    value(in, 2);
                }
                contents.put(id, null);
            }
            case 0x23 -> contents.put(id, take(in, (int) in.getLong() * SIZES[in.get()]));
            default -> throw new AssertionError(tag);
        }
    }

    static Map<String, Long> fieldsOf(long instance) {
        ByteBuffer in = contents.get(instance);
        Map<String, Long> fields = new TreeMap<>();
        for (Type type = types.get(typeOf.get(instance)); type != null; type = types.get(type.parent)) {
            type.fields.forEach(field -> fields.put(field.name, value(in, field.type)));
        }
        if (in.hasRemaining()) {
            throw new AssertionError("an instance is larger than its fields");
        }
        return fields;
    }

    public static void main(String[] arguments) throws Exception {
        Sample sample = new Sample();
        sample.numbers[399_999] = 77;
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        bean.dumpHeap("heap.hprof", true);
        java.lang.ref.Reference.reachabilityFence(sample);

        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(Path.of("heap.hprof"))).position(31);
        while (file.hasRemaining()) {
            int tag = file.get();
            ByteBuffer record = take(file, (int) file.getLong());
            if (tag == 0x01) {
                texts.put(record.getLong(), java.nio.charset.StandardCharsets.UTF_8.decode(record).toString());
            } else if (tag == 0x02) {
                classNames.put(record.getLong(4), texts.get(record.getLong(16)));
            }
            while (tag == 0x1C && record.hasRemaining()) {
                readItem(record);
            }
        }
        typeOf.forEach((instance, type) -> {
            Map<String, Long> fields = fieldsOf(instance);
            if (classNames.get(type).equals("HeapDumps$Sample")) {
                ByteBuffer numbers = contents.get(fields.remove("numbers"));
                System.out.println(fields + " " + Double.longBitsToDouble(types.get(type).statics.get("ratio")));
                System.out.println(numbers.capacity() / 4 + " numbers, the last " + numbers.getInt(4 * 399_999));
                System.out.println("held by a frame: " + inFrames.contains(instance));
            }
        });
        mentioned.removeIf(id -> id == 0 || contents.containsKey(id) || types.containsKey(id));
        System.out.println("missing objects: " + mentioned.size());
        try {
            bean.dumpHeap("heap.hprof", false);
        } catch (IOException exists) {
            System.out.println("an existing file is kept");
        }
    }
}
