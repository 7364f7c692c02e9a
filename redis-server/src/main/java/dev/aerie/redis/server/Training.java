package dev.aerie.redis.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/**
 * The training run from which {@code bin/aerie-server} creates the JVM's AOT cache of loaded and
 * linked classes.
 */
final class Training {
    private static final int TIMEOUT_MILLIS = 20_000;
    private static final int POLL_MILLIS = 10;
    private static final String KEY = "large";

    /** Enough for a value that a snapshot writes in slices. */
    private static final int MEMBER_COUNT = 10_000;

    private static final String COMMANDS =
            "HELLO 3\r\nPING\r\nSET a 1\r\nGET a\r\nINFO\r\nCONFIG GET *\r\nCOMMAND DOCS\r\nQUIT\r\n";

    private Training() {}

    static void main() throws IOException, InterruptedException {
        try (var server =
                AerieServer.builder()
                        .setting("loglevel", "notice")
                        .setting("logfile", "/dev/stdout")
                        .start()) {
            sendCommands(server, COMMANDS);
        }
        migrateSlots();
        Main.main(new String[] {"--version"});
    }

    /** Writes wait during a handoff, so it must not have to load classes or link lambdas. */
    private static void migrateSlots() throws IOException, InterruptedException {
        try (var cluster =
                AerieCluster.start(
                        2,
                        0,
                        node ->
                                node.setting("loglevel", "notice")
                                        .setting("logfile", "/dev/stdout"))) {
            AerieServer source = cluster.primaryOf(KEY);
            AerieServer target =
                    cluster.nodes().stream().filter(node -> node != source).findAny().orElseThrow();
            for (int i = 0; i < MEMBER_COUNT; i++) {
                source.invoke("ZADD", KEY, i, "member" + i);
            }
            source.invoke("SET", "{" + KEY + "}", 1);
            long slot = source.invoke("CLUSTER", "KEYSLOT", KEY).asLong();
            target.invoke("CLUSTER", "MIGRATION", "IMPORT", slot, slot);
            for (int millis = 0;
                    millis < TIMEOUT_MILLIS
                            && !source.invoke("CLUSTER", "INFO")
                                    .asText()
                                    .contains("trim_completed:1");
                    millis += POLL_MILLIS) {
                Thread.sleep(POLL_MILLIS);
            }
            sendCommands(source, "GET " + KEY + "\r\nQUIT\r\n");
        }
    }

    private static void sendCommands(AerieServer server, String commands) throws IOException {
        try (var socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), server.port())) {
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.getOutputStream().write(commands.getBytes(US_ASCII));
            socket.getInputStream().readAllBytes();
        }
    }
}
