// Exercises a switch-based dispatch loop: a stack machine fills an array and insertion-sorts it.
import java.util.*;

public class StackMachine {
    private static final int PUSH = 0, GET = 1, SET = 2, LOAD = 3, STORE = 4, ADD = 5, SUB = 6, MUL = 7,
            AND = 8, SHR = 9, DUP = 10, JUMP = 11, JGE = 12, CALL = 13, RET = 14, HALT = 15;
    private static final List<String> MNEMONICS =
            List.of("push get set load store add sub mul and shr dup jump jge call ret halt".split(" "));

    // Variables: 0 = seed, 1 = outer index, 2 = inner index, 3 = key.
    private static final String SOURCE = """
            push 0 set 1
            fill: get 1 push 300 jge sort
              get 1 call random store  get 1 push 1 add set 1  jump fill
            sort: push 1 set 1
            outer: get 1 push 300 jge done
              get 1 dup set 2 load set 3
            inner: push 0 get 2 jge place
              get 3 get 2 push 1 sub load jge place
              get 2 dup push 1 sub dup set 2 load store  jump inner
            place: get 2 get 3 store  get 1 push 1 add set 1  jump outer
            done: halt
            random: get 0 push 69069 mul push 1 add dup set 0 push 12 shr push 65535 and ret""";

    static int[] assemble(String source) {
        Map<String, Integer> symbols = new HashMap<>();
        for (String mnemonic : MNEMONICS) {
            symbols.put(mnemonic, symbols.size());
        }
        List<String> words = new ArrayList<>();
        for (String word : source.split("\\s+")) {
            if (word.endsWith(":")) {
                symbols.put(word.substring(0, word.length() - 1), words.size());
            } else {
                words.add(word);
            }
        }
        int[] code = new int[words.size()];
        for (int i = 0; i < code.length; i++) {
            Integer value = symbols.get(words.get(i));
            code[i] = value != null ? value : Integer.parseInt(words.get(i));
        }
        return code;
    }

    static long run(int[] code, int[] variables, int[] memory) {
        int[] stack = new int[32], returns = new int[8];
        int pc = 0, sp = 0, depth = 0;
        for (long executed = 1; ; executed++) {
            switch (code[pc++]) {
                case PUSH -> stack[sp++] = code[pc++];
                case GET -> stack[sp++] = variables[code[pc++]];
                case SET -> variables[code[pc++]] = stack[--sp];
                case LOAD -> stack[sp - 1] = memory[stack[sp - 1]];
                case STORE -> { sp -= 2; memory[stack[sp]] = stack[sp + 1]; }
                case ADD -> { sp--; stack[sp - 1] += stack[sp]; }
                case SUB -> { sp--; stack[sp - 1] -= stack[sp]; }
                case MUL -> { sp--; stack[sp - 1] *= stack[sp]; }
                case AND -> { sp--; stack[sp - 1] &= stack[sp]; }
                case SHR -> { sp--; stack[sp - 1] >>>= stack[sp]; }
                case DUP -> { stack[sp] = stack[sp - 1]; sp++; }
                case JUMP -> pc = code[pc];
                case JGE -> { sp -= 2; pc = stack[sp] >= stack[sp + 1] ? code[pc] : pc + 1; }
                case CALL -> { returns[depth++] = pc + 1; pc = code[pc]; }
                case RET -> pc = returns[--depth];
                case HALT -> { return executed; }
                default -> throw new IllegalStateException("bad opcode at " + (pc - 1));
            }
        }
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 320;
        int[] code = assemble(SOURCE), variables = {7, 0, 0, 0}, memory = new int[300];
        long executed = 0, checksum = 0;
        for (int round = 0; round < rounds; round++) {
            executed += run(code, variables, memory);
            checksum = checksum * 31 + Arrays.hashCode(memory);
        }
        System.out.println(executed + " instructions, checksum " + checksum);
    }
}
