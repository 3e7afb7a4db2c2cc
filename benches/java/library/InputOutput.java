// Files, loopback sockets, zip and byte buffers, and with them the JDK's JNI libraries.
import java.io.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.zip.*;

public class InputOutput {
    static final byte[] TEXT = String.join("\n", new Rng(2).nextWords(2000)).getBytes();
    static final Path FILE = temporaryFile();

    static Path temporaryFile() {
        try {
            Path file = Files.write(Files.createTempFile("bench", ".txt"), TEXT);
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static long fillAndSum(ByteBuffer buffer, int n) {
        long sum = 0;
        for (int i = 0; i < n; i += 256) {
            buffer.clear();
            for (int j = 0; j < 256; j++) {
                buffer.putInt(i + j).putLong(j).put((byte) j);
            }
            for (buffer.flip(); buffer.hasRemaining(); ) {
                sum += buffer.getInt() + buffer.getLong() + buffer.get();
            }
        }
        return sum;
    }

    static long jniCall(int n) {
        Adler32 checksum = new Adler32();
        for (int i = 0; i < n; i++) {
            checksum.update(i);
        }
        return checksum.getValue();
    }

    static long fileRead(int n) throws Exception {
        long sum = 0;
        byte[] bytes = new byte[64];
        try (RandomAccessFile file = new RandomAccessFile(FILE.toFile(), "r")) {
            for (int i = 0; i < n; i++) {
                file.seek(i & 4095);
                sum += file.read(bytes) + bytes[0];
            }
        }
        return sum;
    }

    static long fileChannel(int n) throws Exception {
        long sum = 0;
        ByteBuffer buffer = ByteBuffer.allocate(512);
        try (FileChannel channel = FileChannel.open(FILE)) {
            for (int i = 0; i < n; i++) {
                sum += channel.read(buffer.clear(), i & 4095) + buffer.get(0);
            }
        }
        return sum;
    }

    static long fileStatus(int n) throws Exception {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += Files.size(FILE) + FILE.toFile().length();
        }
        return sum;
    }

    static long readLines(int n) throws Exception {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            sum += Files.readAllLines(FILE).size();
        }
        return sum;
    }

    static long dataStreams(int n) throws Exception {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(bytes))) {
                for (int j = 0; j < 500; j++) {
                    out.writeInt(j);
                    out.writeUTF("record");
                }
            }
            DataInputStream in = new DataInputStream(new BufferedInputStream(new ByteArrayInputStream(bytes.toByteArray())));
            for (int j = 0; j < 500; j++) {
                sum += in.readInt() + in.readUTF().length();
            }
        }
        return sum;
    }

    static long socket(int n) throws Exception {
        long sum = 0;
        byte[] bytes = new byte[256];
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket peer = server.accept()) {
            client.setTcpNoDelay(true);
            for (int i = 0; i < n; i++) {
                client.getOutputStream().write(TEXT, i, bytes.length);
                sum += peer.getInputStream().readNBytes(bytes, 0, bytes.length) + bytes[0];
            }
        }
        return sum;
    }

    static long gzip(int n) throws Exception {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (OutputStream out = new GZIPOutputStream(bytes)) {
                out.write(TEXT);
            }
            try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
                sum += in.readAllBytes().length;
            }
        }
        return sum;
    }

    static long heapBuffer(int n) {
        return fillAndSum(ByteBuffer.allocate(4096), n);
    }

    static long directBuffer(int n) {
        return fillAndSum(ByteBuffer.allocateDirect(4096).order(ByteOrder.LITTLE_ENDIAN), n);
    }

    static long bufferCopy(int n) {
        ByteBuffer direct = ByteBuffer.allocateDirect(256);
        byte[] bytes = new byte[100];
        long sum = 0;
        for (int i = 0; i < n; i++) {
            direct.clear().put(TEXT, i & 1023, 100).flip().get(bytes);
            sum += bytes[9];
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        Loops loops = new Loops(args);
        loops.run("jni-call", 500_000, InputOutput::jniCall);
        loops.run("file-read", 10_000, InputOutput::fileRead);
        loops.run("file-channel", 10_000, InputOutput::fileChannel);
        loops.run("file-status", 3_000, InputOutput::fileStatus);
        loops.run("read-lines", 100, InputOutput::readLines);
        loops.run("data-streams", 100, InputOutput::dataStreams);
        loops.run("socket", 1_000, InputOutput::socket);
        loops.run("gzip", 15, InputOutput::gzip);
        loops.run("heap-buffer", 1_000_000, InputOutput::heapBuffer);
        loops.run("direct-buffer", 1_000_000, InputOutput::directBuffer);
        loops.run("buffer-copy", 200_000, InputOutput::bufferCopy);
    }
}
