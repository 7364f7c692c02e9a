package org.example.comparisons;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.fppt.jedismock.RedisServer;
import dev.aerie.redis.server.AerieServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;

/** An embedded server's start and throughput. Argument: {@code aerie} or {@code jedis-mock}. */
final class Embedding {
    private static final int STARTS = 21;

    private record Running(int port, AutoCloseable server) {}

    void main(String[] args) throws Exception {
        var millis = new double[STARTS];
        for (int i = 0; i < STARTS; i++) {
            long before = System.nanoTime();
            Running running = start(args[0]);
            try (var _ = running.server;
                    var socket = new Socket("127.0.0.1", running.port)) {
                socket.getOutputStream().write("*1\r\n$4\r\nPING\r\n".getBytes(US_ASCII));
                socket.getInputStream().readNBytes("+PONG\r\n".length());
                millis[i] = (System.nanoTime() - before) / 1e6;
            }
        }
        System.out.printf(
                "%s answers PING after: first %.1f ms, second %.1f ms, median %.1f ms%n",
                args[0],
                millis[0],
                millis[1],
                Arrays.stream(millis).sorted().toArray()[STARTS / 2]);
        int port = start(args[0]).port;
        for (int depth : new int[] {1, 16}) {
            Load.measure(
                    args[0] + " SET, depth " + depth,
                    port,
                    i ->
                            "*3\r\n$3\r\nSET\r\n$3\r\n%03d\r\n$1\r\nv\r\n"
                                    .formatted(i)
                                    .repeat(depth)
                                    .getBytes(US_ASCII),
                    depth * "+OK\r\n".length(),
                    depth);
        }
        System.exit(0);
    }

    private static Running start(String name) throws IOException {
        if (name.equals("aerie")) {
            var server = AerieServer.start();
            return new Running(server.port(), server);
        }
        var server = RedisServer.newRedisServer(0, InetAddress.getLoopbackAddress()).start();
        return new Running(server.getBindPort(), server::stop);
    }
}
