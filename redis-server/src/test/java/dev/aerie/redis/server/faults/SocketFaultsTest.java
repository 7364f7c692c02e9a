package dev.aerie.redis.server.faults;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** File descriptor exhaustion and misbehaving clients, on each backend. */
class SocketFaultsTest extends ProcessFixtureTest {
    @TempDir static Path jars;

    /** Users' classes are in jars, which stay open. From a directory, each needs a descriptor. */
    @BeforeAll
    static void packModules() {
        ToolProvider jar = ToolProvider.findFirst("jar").orElseThrow();
        for (String entry : System.getProperty("jdk.module.path").split(":", -1)) {
            Path classDirectory = Path.of(entry);
            if (Files.isDirectory(classDirectory)) {
                Path file =
                        jars.resolve(classDirectory.getParent().getParent().getFileName() + ".jar");
                assertThat(jar.run(System.out, System.err, "-c0f", "" + file, "-C", entry, "."))
                        .isZero();
            }
        }
    }

    /** An empty name is the best backend that can run: io_uring, where that is allowed. */
    @ParameterizedTest
    @CsvSource({"'', 1", "epoll, 1", "select, 1", "nio, 1", "'', 2"})
    void theServerCarriesOn(String backend, int threads) throws Exception {
        try (var server =
                start(
                        List.of("-Xmx64m", "--upgrade-module-path=" + jars),
                        "ae-backend '" + backend + "'",
                        "io-threads " + threads)) {
            server.client.run("SET kept 1");
            exhaustDescriptors(server);
            long descriptors = server.countDescriptors();
            resetInMidReply(server);
            neverRead(server);
            server.awaitInfo("connected_clients", 1);
            server.client.send("GET kept").expect("2");
            assertThat(server.readLog()).doesNotContain("Exception", "OutOfMemoryError");
            // A closed socket whose peer has not read lingers until that peer has gone too.
            Polling.waitUntil(
                    "all sockets are closed", () -> server.countDescriptors() <= descriptors);
        }
    }

    @Test
    void clientsAreTurnedAwayWhileASaveStillHasDescriptors() throws Exception {
        var clients = new ArrayList<Client>();
        List<String> options = List.of("--upgrade-module-path=" + jars);
        try (var server = new ServerProcessFixture(directory, options, 200, "io-threads 24")) {
            int most = Integer.parseInt(server.getInfoField("maxclients"));
            while (clients.size() + 1 < most) {
                clients.add(new Client(server.port).run("PING"));
            }
            try (var surplus = new Client(server.port)) {
                surplus.expectError("ERR max number of clients reached");
            }
            server.client.run("SET a 1", "SAVE", "BGREWRITEAOF");
            server.awaitLog("rewrite finished successfully");
        } finally {
            clients.forEach(Client::close);
        }
    }

    private static void exhaustDescriptors(ServerProcessFixture server) throws IOException {
        server.setResourceLimit("nofile", 3);
        try (var waiting = new Client(server.port)) {
            waiting.send("GET kept");
            server.awaitLog("Too many open files");
            server.client.send("EVAL 'return cjson.encode({1})' 0").expect("[1]");
            assertIdle(server);
            server.client.send("INCR kept").expect(2).run("BGSAVE");
            server.awaitInfo("rdb_last_bgsave_status", "err");
            server.setResourceLimit("nofile", 1024);
            waiting.expect("2");
        }
        server.client.run("SAVE", "SET other 1");
    }

    /** A loop that spins on its listener takes thousands of turns while this one command waits. */
    private static void assertIdle(ServerProcessFixture server) {
        long turns = Long.parseLong(server.getInfoField("eventloop_cycles"));
        server.client.send("BLPOP nothing 0.1").expectNullArray();
        assertThat(Long.parseLong(server.getInfoField("eventloop_cycles")) - turns).isLessThan(200);
    }

    private static void resetInMidReply(ServerProcessFixture server) throws IOException {
        server.client.run("SETRANGE lent 8000000 x", "SETRANGE copied 50000 x");
        for (String requests : List.of("GET lent\r\n", "GET copied\r\n".repeat(150))) {
            try (var socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), server.port)) {
                socket.setSoLinger(true, 0);
                socket.getOutputStream().write(requests.getBytes(US_ASCII));
                socket.getInputStream().skipNBytes(100_000);
            }
        }
        server.awaitInfo("connected_clients", 1);
    }

    private static void neverRead(ServerProcessFixture server) {
        try (var deaf = new Client(server.port)) {
            deaf.sendRaw("GET copied\r\n".repeat(3000));
            server.awaitLog("there is no memory for");
        }
    }
}
