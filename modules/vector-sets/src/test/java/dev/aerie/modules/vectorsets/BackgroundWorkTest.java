package dev.aerie.modules.vectorsets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.PropagationRecordingServer;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The filter's length makes these searches count as long, and the dimension these inserts with CAS.
 */
class BackgroundWorkTest extends ServerTest {
    private static final String LONG_SEARCH =
            "VSIM k ELE e0 COUNT 1000 FILTER '.n >= 0" + " ".repeat(20_000) + "'";

    private static byte[] createLongVector(int seed) {
        var blob = new byte[4 * 65_536];
        blob[4 * seed + 3] = 64;
        return blob;
    }

    private static void addLongVectors(Client writer) {
        for (int i = 0; i < 5; i++) {
            writer.send("VADD k FP32", createLongVector(i), "e" + i, "NOQUANT", "M", 4, "EF", 1)
                    .expect(1);
        }
    }

    /** A pause keeps a client blocked after its work has completed. */
    private Client sendWhilePaused(String command) {
        client.run("CLIENT PAUSE 100000 WRITE");
        return server.sendBlocking(command);
    }

    @Test
    void aLongSearchAnswersForTheInstantOfItsCall() {
        new RandomVectors(4).fill(client, "k", 200, "");
        List<String> expected = client.call(LONG_SEARCH + " NOTHREAD").texts();
        Client searcher = sendWhilePaused(LONG_SEARCH);
        client.run("CLIENT UNPAUSE", "VREM k e1", "FLUSHALL");
        searcher.expect(expected);
        assertThat(expected).hasSize(200);
    }

    @Test
    void searchesOfDisconnectedClientsDoNotOccupyTheWorkers() {
        new RandomVectors(4).fill(client, "k", 200, "");
        client.send(
                        "EVAL",
                        "for i = 1, 2000 do redis.call('VADD', 'large', 'VALUES', 2, i % 40, i / 40, i, 'EF', 1, 'M', 4, 'SETATTR', ARGV[1]) end",
                        0,
                        "{\"padding\":\"" + "x".repeat(4_000) + "\",\"n\":1}")
                .expectNull();
        // Each would read 40 GB of attributes.
        String slowSearch = "VSIM large ELE 1 TRUTH FILTER '" + ".n+".repeat(5_000) + "1'";
        for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
            server.sendBlocking(slowSearch).close();
            server.awaitBlockedClients(0);
        }
        assertThat(client.call(LONG_SEARCH).texts()).hasSize(200);
    }

    @Test
    void aCachingClientGetsTheCurrentResultOrAnInvalidation() {
        new RandomVectors(4).fill(client, "k", 200, "");
        Client searcher = server.connect().resp3().run("CLIENT TRACKING ON");
        client.run("CLIENT PAUSE 100000 WRITE");
        server.sendBlocking(searcher, LONG_SEARCH);
        client.send("CLIENT UNPAUSE").send("VREM k e1").expectOk().expect(1);
        if (searcher.read().texts().contains("e1")) {
            searcher.expectPush("invalidate", List.of("k"));
        }
    }

    @Test
    void aLongSearchRunsInlineWhereItMayNotBlock() {
        new RandomVectors(4).fill(client, "k", 200, "");
        client.run("MULTI", "VREM k e1", LONG_SEARCH, "VREM k e2");
        assertThat(client.call("EXEC").item(1).texts()).hasSize(199).contains("e2");
        client.send(
                        "EVAL",
                        "return #redis.call('VSIM', 'k', 'ELE', 'e0', 'COUNT', 1000, 'FILTER', ARGV[1])",
                        0,
                        "1" + " ".repeat(20_000))
                .expect(198);
        client.run(
                "CONFIG SET vset-force-single-threaded-execution yes", "CLIENT PAUSE 100000 WRITE");
        assertThat(client.call(LONG_SEARCH).texts()).hasSize(198);
    }

    @Test
    void aLongInsertIsPropagatedOnceAndVerbatim() {
        try (var recording = new PropagationRecordingServer(clock);
                var writer = new Client(recording.port())) {
            addLongVectors(writer);
            recording.drainWrites();
            writer.send("VADD k FP32", createLongVector(100), "new", "NOQUANT", "M", 4, "CAS");
            writer.send("VADD k FP32", createLongVector(101), "new", "NOQUANT", "M", 4, "CAS")
                    .send("VCARD k");
            writer.expect(1).expect(0).expect(6);
            assertThat(recording.drainWrites())
                    .hasSize(2)
                    .allMatch(write -> write.startsWith("VADD k FP32"));
            assertThat(writer.call("VLINKS k new").items().getLast().items()).isNotEmpty();
        }
    }

    @Test
    void aLongInsertAppliesToTheKeyAsItIsAfterwards() {
        addLongVectors(client);
        Client writer =
                server.connect()
                        .send(
                                "VADD k FP32",
                                createLongVector(100),
                                "new",
                                "NOQUANT",
                                "M",
                                4,
                                "CAS");
        client.run("MULTI", "DEL k", "VADD k VALUES 1 1 other NOQUANT M 4", "EXEC");
        assertThat(writer.read().text())
                .isIn("1", "ERR Vector dimension mismatch - got 65536 but set has 1");
        client.send("VRANGE k - +").expectArray("other");
    }
}
