package dev.aerie.redis.server.transaction;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TransactionTest extends ServerTest {
    private void expectExecToRun(boolean runs) {
        client.run("MULTI", "PING").send("EXEC");
        if (runs) {
            client.expectArray("PONG");
        } else {
            client.expectNullArray();
        }
    }

    @Test
    void nothingShowsBeforeExec() {
        client.run("MULTI").send("SET a 1").expect("QUEUED").send("INCR a").expect("QUEUED");
        server.connect().send("GET a").expectNull();
        client.send("EXEC").expectArray("OK", 2);
        client.send("EXEC").expectError("ERR EXEC without MULTI");
    }

    @Test
    void aRuntimeErrorDoesNotAbortTheOtherCommands() {
        client.run("MULTI", "SET a x", "INCR a", "APPEND a y");
        client.send("EXEC")
                .expectRaw("*3\r\n+OK\r\n-ERR value is not an integer or out of range\r\n:2\r\n");
    }

    @Test
    void aRejectionWhileQueueingDiscardsEverything() {
        client.run("MULTI", "SET a 1").send("GET").expectErrorStarting("ERR wrong number");
        client.send("EXEC").expectErrorStarting("EXECABORT");
        client.send("GET a").expectNull();
    }

    @Test
    void whenMemoryRunsShortOnlyTransactionsThatNeedNoneRun() {
        Client reader = server.connect().run("MULTI", "GET a");
        client.run("MULTI", "GET a", "SET a 1");
        server.connect().run("CONFIG SET maxmemory 1");
        reader.send("EXEC").expectRaw("*1\r\n$-1\r\n");
        client.send("EXEC").expectErrorStarting("EXECABORT Transaction discarded because of: OOM");
        client.send("GET a").expectNull();
    }

    @Test
    void aBlockingCommandDoesNotWait() {
        client.run("MULTI", "BLPOP nothing 0").send("EXEC").expectRaw("*1\r\n*-1\r\n");
    }

    @Test
    void transactionsOfAnySizeFollowEachOther() {
        for (int count : new int[] {3, 500, 1, 40}) {
            List<String> values =
                    IntStream.range(0, count)
                            .mapToObj(i -> "v".repeat(i * count % 999) + i)
                            .toList();
            client.send("MULTI");
            values.forEach(value -> client.send("ECHO", value));
            client.send("EXEC").expectOk();
            values.forEach(_ -> client.expect("QUEUED"));
            client.expect(values);
        }
    }

    @Test
    void interleavedTransactionsKeepTheirOwnCommands() {
        client.run("MULTI", "ECHO discarded", "DISCARD", "MULTI", "ECHO mine");
        Client other = server.connect().run("MULTI", "ECHO theirs");
        client.send("EXEC").expectArray("mine").run("MULTI", "ECHO again");
        other.send("EXEC").expectArray("theirs");
        client.send("EXEC").expectArray("again");
    }

    @Test
    void onlyARealChangeBreaksAWatch() {
        Client other = server.connect();
        Map.of(
                        "SET a x",
                        false,
                        "DEL a",
                        false,
                        "EXPIRE a 9",
                        false,
                        "FLUSHALL",
                        false,
                        "SWAPDB 0 1",
                        false,
                        "INCR a",
                        true,
                        "SETNX a y",
                        true,
                        "SET b 1",
                        true,
                        "GET a",
                        true)
                .forEach((command, runs) -> {
                    client.run("SET a x", "WATCH a");
                    other.call(command);
                    expectExecToRun(runs);
                });
    }

    @Test
    void expiryBreaksAWatchUnlessItCameFirst() {
        client.run("SET a x PX 10", "SET b x PX 10", "WATCH a");
        clock.advanceMillis(11);
        expectExecToRun(false);
        client.run("WATCH b", "GET b");
        expectExecToRun(true);
    }

    @Test
    void watchesEndWithTheTransactionOrTheClient() {
        for (String[] ending :
                new String[][] {{"UNWATCH"}, {"RESET"}, {"MULTI", "DISCARD"}, {"MULTI", "EXEC"}}) {
            client.run("WATCH a").run(ending).run("SET a 1");
            expectExecToRun(true);
        }
        client.run("WATCH a b").close();
        server.awaitInfo("total_watched_keys", 0);
    }
}
