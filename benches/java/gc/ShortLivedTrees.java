// Exercises young-generation collection: builds, mirrors and drops binary trees beside one that stays live.
public class ShortLivedTrees {
    record Tree(Tree left, Tree right, int label) {}

    static Tree build(int depth, int label) {
        return depth == 0 ? null : new Tree(build(depth - 1, label * 2), build(depth - 1, label * 2 + 1), label);
    }

    static Tree mirror(Tree tree) {
        return tree == null ? null : new Tree(mirror(tree.right()), mirror(tree.left()), tree.label() + 1);
    }

    static long weigh(Tree tree) {
        return tree == null ? 1 : tree.label() + 3 * weigh(tree.left()) + weigh(tree.right());
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 70;
        Tree longLived = build(18, 1);
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            for (int depth = 4; depth <= 16; depth += 4) {
                for (int copy = 0; copy < 1 << (16 - depth); copy++) {
                    checksum = checksum * 31 + weigh(mirror(build(depth, round + copy)));
                }
            }
        }
        System.out.println("checksum " + (checksum + weigh(longLived)));
    }
}
