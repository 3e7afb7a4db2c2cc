// References in arguments, locals, pending operands and handlers stay right when a collection
// moves their objects, before, while and after their methods become compiled.
// stress: 97
// compiled: ReferencesAcrossTiers::insert
// osr: ReferencesAcrossTiers::main
public class ReferencesAcrossTiers {
    record Tree(Tree left, long[] key, Tree right) {}

    static final class Duplicate extends Exception {
        final Tree tree;

        Duplicate(Tree tree) {
            super(null, null, false, false);
            this.tree = tree;
        }
    }

    static Tree insert(Tree tree, long[] key) throws Duplicate {
        if (tree == null) {
            return new Tree(null, key.clone(), null);
        }
        if (key[0] == tree.key[0]) {
            throw new Duplicate(tree);
        }
        return key[0] < tree.key[0]
                ? new Tree(insert(tree.left, key), tree.key, tree.right)
                : new Tree(tree.left, tree.key, insert(tree.right, key));
    }

    static long checksum(Tree tree, long sum) {
        return tree == null ? sum : checksum(tree.right, checksum(tree.left, sum) * 31 + tree.key[0] + tree.key[1]);
    }

    public static void main(String[] args) {
        Tree tree = null;
        long random = 1;
        for (int turn = 0; turn < 2_000_000; turn++) {
            random = random * 6364136223846793005L + 1442695040888963407L;
            if (turn % 400 == 0) {
                try {
                    tree = insert(tree, new long[] {random >>> 53, 0});
                } catch (Duplicate duplicate) {
                    duplicate.tree.key[1]++;
                }
            }
        }
        System.out.println(checksum(tree, 0));
    }
}
