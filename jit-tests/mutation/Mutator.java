import java.nio.ByteBuffer;
import java.util.*;

/** Makes up to three changes to a class file. It knows enough of the format to aim many of them past the parser. */
class Mutator {
    static final int[] EDGES = {0, 1, 2, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF};
    static final String SYMBOLS = "[;/.<>()LVIJDZ$\0";
    /** The first and last opcode of each run whose instructions are of one length and much alike. */
    static final int[][] FAMILIES = {
        {1, 15}, {21, 25}, {26, 45}, {46, 53}, {54, 58}, {59, 78}, {79, 86}, {87, 95}, {96, 131}, {133, 152}, {153, 158},
        {159, 168}, {172, 177}, {178, 181}, {182, 184}, {190, 191}, {192, 193}, {194, 195}, {198, 199},
    };

    final SplittableRandom random;
    /** Where each entry of the pool starts, by index, or zero. */
    final int[] entries;
    final int poolEnd;
    /** Where each Code attribute's contents start, and where each attribute of any kind has its name. */
    final List<Integer> codes = new ArrayList<>(), attributes = new ArrayList<>();
    /** Where each set of access flags is. */
    final List<Integer> flags = new ArrayList<>();
    final ByteBuffer original;
    final byte[] bytes;

    Mutator(byte[] file, SplittableRandom random) {
        this.random = random;
        bytes = file.clone();
        original = ByteBuffer.wrap(file).position(8);
        entries = new int[original.getChar()];
        for (int index = 1; index < entries.length; index++) {
            entries[index] = original.position();
            int tag = original.get();
            skip(switch (tag) {
                case 1 -> original.getChar();
                case 5, 6 -> 8;
                case 7, 8, 16 -> 2;
                case 15 -> 3;
                default -> 4;
            });
            if (tag == 5 || tag == 6) index++;
        }
        poolEnd = original.position();
        flags.add(poolEnd);
        skip(6);
        skip(2 * original.getChar());
        for (int table = 0; table < 2; table++) {
            for (int members = original.getChar(); members > 0; members--) {
                flags.add(original.position());
                skip(6);
                readAttributes();
            }
        }
        readAttributes();
    }

    void skip(int count) {
        original.position(original.position() + count);
    }

    void readAttributes() {
        for (int count = original.getChar(); count > 0; count--) {
            attributes.add(original.position());
            int name = entries[original.getChar()], length = original.getInt(), end = original.position() + length;
            if (original.getChar(name + 1) == 4 && original.getInt(name + 3) == 0x436F6465) {
                codes.add(original.position());
                skip(4);
                skip(original.getInt());
                skip(8 * original.getChar());
                readAttributes();
            }
            original.position(end);
        }
    }

    int any(List<Integer> places) {
        return places.isEmpty() ? poolEnd : places.get(random.nextInt(places.size()));
    }

    int anyEntry() {
        int entry = entries[random.nextInt(1, entries.length)];
        return entry != 0 ? entry : anyEntry();
    }

    void put(int at, int value) {
        if (at < bytes.length) bytes[at] = (byte) value;
    }

    void disturbByte(int at) {
        int old = at < bytes.length ? bytes[at] : 0;
        put(at, switch (random.nextInt(3)) {
            case 0 -> random.nextInt(256);
            case 1 -> old ^ 1 << random.nextInt(8);
            default -> old + random.nextInt(-3, 4);
        });
    }

    /** An index into the pool mostly becomes that of another entry of its kind. */
    void disturbShort(int at) {
        int old = at + 1 < bytes.length ? original.getChar(at) : 0, value = random.nextInt(entries.length);
        for (int tries = 0; tries < 20 && old < entries.length && bytes[entries[value]] != bytes[entries[old]]; tries++) {
            value = random.nextInt(entries.length);
        }
        if (random.nextInt(4) == 0) value = EDGES[random.nextInt(EDGES.length)];
        put(at, value >> 8);
        put(at + 1, value);
    }

    void disturbCode(int code) {
        int start = code + 8, length = original.getInt(code + 4), at = start + random.nextInt(length);
        switch (random.nextInt(10)) {
            case 0 -> disturbByte(at);
            case 1, 2 -> disturbShort(at);
            case 3 -> disturbByte(code + 1 + 2 * random.nextInt(2));
            case 4 -> disturbByte(start + length + random.nextInt(2 + 8 * original.getChar(start + length)));
            case 5 -> {
                int from = start + random.nextInt(length), count = random.nextInt(1, 5);
                System.arraycopy(bytes, from, bytes, at, Math.min(count, start + length - Math.max(at, from)));
            }
            default -> {
                for (int[] family : FAMILIES) {
                    int opcode = bytes[at] & 0xFF;
                    if (opcode >= family[0] && opcode <= family[1]) put(at, random.nextInt(family[0], family[1] + 1));
                }
            }
        }
    }

    byte[] mutate() {
        int changes = 1 + random.nextInt(3) * random.nextInt(2);
        while (changes-- > 0 || Arrays.equals(bytes, original.array())) {
            int entry = anyEntry(), attribute = any(attributes);
            switch (random.nextInt(codes.isEmpty() ? 9 : 20)) {
                case 0 -> disturbByte(random.nextInt(bytes.length));
                case 1 -> disturbShort(random.nextInt(poolEnd, bytes.length));
                case 2 -> disturbByte(entry);
                case 3, 4 -> {
                    char symbol = SYMBOLS.charAt(random.nextInt(SYMBOLS.length()));
                    if (original.get(entry) == 1) put(entry + 3 + random.nextInt(original.getChar(entry + 1) + 1), symbol);
                    else disturbShort(entry + 1 + random.nextInt(3));
                }
                case 5 -> bytes[any(flags) + random.nextInt(2)] ^= (byte) (1 << random.nextInt(8));
                case 6 -> disturbShort(random.nextBoolean() ? attribute : any(flags) + 2 + 2 * random.nextInt(2));
                case 7 -> disturbByte(attribute + 5 + random.nextInt(original.getInt(attribute + 2) + 1));
                case 8, 9 -> put(7, random.nextBoolean() ? random.nextInt(45, 62) : random.nextInt(49, 52));
                default -> disturbCode(any(codes));
            }
        }
        return random.nextInt(100) > 0 ? bytes : resized();
    }

    /** Cuts a run of bytes out, or repeats it. */
    byte[] resized() {
        int end = random.nextInt(bytes.length), resume = Math.min(bytes.length, Math.max(0, end + random.nextInt(-9, 10)));
        int rest = bytes.length - resume;
        return ByteBuffer.allocate(end + rest).put(bytes, 0, end).put(bytes, resume, rest).array();
    }
}
