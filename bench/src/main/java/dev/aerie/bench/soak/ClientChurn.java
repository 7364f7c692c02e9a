package dev.aerie.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.random.RandomGenerator;

/**
 * Short-lived clients that create server-side state, read no replies, and disconnect: half with FIN
 * and half with RST.
 */
final class ClientChurn implements AutoCloseable {
    private static final int MAX_OPEN_CONNECTIONS = 20;
    private static final List<String> REQUEST_TEMPLATES =
            List.of(
                    "PING ; QUIT",
                    "SUBSCRIBE news:{10} own:{1000000} ; PSUBSCRIBE news:* own:{1000000}*",
                    "HELLO 3 ; CLIENT TRACKING ON ; GET count:{k} ; HGET hash:{k} f{2000}",
                    "HELLO 3 ; CLIENT TRACKING ON BCAST PREFIX count:{1000}",
                    "BLPOP jobs:{10} never:{1000000} 0",
                    "XREAD BLOCK {2000} STREAMS stream:{k} $",
                    "BZMOVE never:{1000000} ranks:1 MIN 0",
                    "TS.READ series:{s} $ BLOCK 1{999} 1000",
                    "HIMPORT PREPARE own f{1000000} f",
                    "VSIM vectors:exact VALUES 4 1 2 3 {100} EF 1000",
                    "FT.AGGREGATE products * LOAD 1 @title WITHCURSOR COUNT 5 MAXIDLE 1000",
                    "WATCH count:{k} never:{1000000} ; MULTI ; SET never:{1000000} {v1000}",
                    "CLIENT SETNAME client{1000000} ; WAIT 2 0",
                    "GET text:{20} ; GET text:{20} ; GET text:{20} ; LRANGE list:1 0 -1",
                    "*3 ; $3 ; SET ; $4 ; half ; $100000 ; {v50000}");

    private final Queue<Socket> openSockets = new ArrayDeque<>();
    private final CommandGenerator commandGenerator;
    private final RandomGenerator random;

    ClientChurn(CommandGenerator commandGenerator, RandomGenerator random) {
        this.commandGenerator = commandGenerator;
        this.random = random;
    }

    /**
     * Connects a new client, and closes the oldest if more than {@link #MAX_OPEN_CONNECTIONS} are
     * open.
     */
    void replaceOldestClient(int port) throws IOException {
        var socket = new Socket(InetAddress.ofLiteral(SoakServer.HOST), port);
        openSockets.add(socket);
        socket.setSoLinger(random.nextBoolean(), 0);
        List<String> lines =
                commandGenerator.expandTemplate(
                        REQUEST_TEMPLATES.get(random.nextInt(REQUEST_TEMPLATES.size())));
        socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n").getBytes(UTF_8));
        if (openSockets.size() > MAX_OPEN_CONNECTIONS) {
            openSockets.remove().close();
        }
    }

    @Override
    public void close() throws IOException {
        while (!openSockets.isEmpty()) {
            openSockets.remove().close();
        }
    }
}
