// Keeps 50 KB arrays until the heap is full.
import java.util.ArrayList;
import java.util.List;

public class FillHeap {
    public static void main(String[] args) {
        List<byte[]> kept = new ArrayList<>();
        while (true) kept.add(new byte[50 * 1024]);
    }
}
