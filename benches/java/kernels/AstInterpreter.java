// Exercises polymorphic and megamorphic calls: parses a prefix-notation program and walks its tree.
import java.util.*;

public class AstInterpreter {
    private static final String PROGRAM = """
            (do (set s 0) (set i 1)
                (while (< i 400)
                  (do (set a (+ n i)) (set b (+ (* i 7) 3))
                      (while (< 0 b) (do (set t (% a b)) (set a b) (set b t)))
                      (set c (+ i (% n 97)))
                      (while (< 1 c)
                        (do (if (= (% c 2) 0) (set c (/ c 2)) (set c (+ (* c 3) 1)))
                            (set s (+ s 1))))
                      (set s (% (- (* s 31) a) 1000003))
                      (set i (+ i 1))))
                s)""";

    interface Node {
        long eval(long[] variables);
    }

    record Constant(long value) implements Node {
        public long eval(long[] v) { return value; }
    }

    record Variable(int slot) implements Node {
        public long eval(long[] v) { return v[slot]; }
    }

    record Assign(int slot, Node value) implements Node {
        public long eval(long[] v) { return v[slot] = value.eval(v); }
    }

    record Add(Node left, Node right) implements Node {
        public long eval(long[] v) { return left.eval(v) + right.eval(v); }
    }

    record Subtract(Node left, Node right) implements Node {
        public long eval(long[] v) { return left.eval(v) - right.eval(v); }
    }

    record Multiply(Node left, Node right) implements Node {
        public long eval(long[] v) { return left.eval(v) * right.eval(v); }
    }

    record Divide(Node left, Node right) implements Node {
        public long eval(long[] v) { return left.eval(v) / right.eval(v); }
    }

    record Remainder(Node left, Node right) implements Node {
        public long eval(long[] v) { return left.eval(v) % right.eval(v); }
    }

    record Less(Node left, Node right) implements Node {
        public long eval(long[] v) { return left.eval(v) < right.eval(v) ? 1 : 0; }
    }

    record Equal(Node left, Node right) implements Node {
        public long eval(long[] v) { return left.eval(v) == right.eval(v) ? 1 : 0; }
    }

    record If(Node test, Node then, Node otherwise) implements Node {
        public long eval(long[] v) { return test.eval(v) != 0 ? then.eval(v) : otherwise.eval(v); }
    }

    record While(Node test, Node body) implements Node {
        public long eval(long[] v) {
            while (test.eval(v) != 0) {
                body.eval(v);
            }
            return 0;
        }
    }

    record Block(Node[] statements) implements Node {
        public long eval(long[] v) {
            long last = 0;
            for (Node statement : statements) {
                last = statement.eval(v);
            }
            return last;
        }
    }

    static Node parse(Deque<String> tokens) {
        String token = tokens.pop();
        if (!token.equals("(")) {
            return Character.isDigit(token.charAt(0)) ? new Constant(Long.parseLong(token)) : new Variable(token.charAt(0) - 'a');
        }
        String operator = tokens.pop();
        List<Node> operands = new ArrayList<>();
        while (!tokens.peek().equals(")")) {
            operands.add(parse(tokens));
        }
        tokens.pop();
        Node first = operands.get(0), second = operands.get(1);
        return switch (operator) {
            case "+" -> new Add(first, second);
            case "-" -> new Subtract(first, second);
            case "*" -> new Multiply(first, second);
            case "/" -> new Divide(first, second);
            case "%" -> new Remainder(first, second);
            case "<" -> new Less(first, second);
            case "=" -> new Equal(first, second);
            case "set" -> new Assign(((Variable) first).slot(), second);
            case "if" -> new If(first, second, operands.get(2));
            case "while" -> new While(first, second);
            case "do" -> new Block(operands.toArray(new Node[0]));
            default -> throw new IllegalArgumentException("unknown operator " + operator);
        };
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 420;
        String[] tokens = PROGRAM.replace("(", "( ").replace(")", " )").split("\\s+");
        Node program = parse(new ArrayDeque<>(Arrays.asList(tokens)));
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            long[] variables = new long[26];
            variables['n' - 'a'] = 1000 + round;
            checksum = checksum * 31 + program.eval(variables);
        }
        System.out.println("checksum " + checksum);
    }
}
