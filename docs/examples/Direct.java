// Passes 100 MB through direct buffers, and then tries to keep as much.
import java.nio.ByteBuffer;

public class Direct {
    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) ByteBuffer.allocateDirect(1 << 20);
        System.out.println("100 buffers came and went");
        ByteBuffer[] kept = new ByteBuffer[100];
        for (int i = 0; i < kept.length; i++) kept[i] = ByteBuffer.allocateDirect(1 << 20);
    }
}
