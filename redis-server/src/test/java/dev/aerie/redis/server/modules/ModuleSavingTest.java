package dev.aerie.redis.server.modules;

import static dev.aerie.redis.api.Flag.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.CounterModule;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModuleSavingTest extends ModuleTest {
    @TempDir Path directory;

    @Test
    void aSnapshotHoldsTheValuesAndNeedsTheirModule() {
        start(new CounterModule(), "dir " + directory);
        client.run("COUNTER.ADD k 5", "PEXPIRE k 900", "SAVE");
        start(new CounterModule(), "dir " + directory);
        client.send("COUNTER.GET k").expect(5).send("PTTL k").expect(900);
        stop();
        assertThatIOException()
                .isThrownBy(
                        AerieServer.builder()
                                        .setting("dir", directory.toString())
                                        .setting("loglevel", "nothing")
                                ::start)
                .withMessageContaining("needs the module 'countermodule', for its type 'counter'");
    }

    @Test
    void dumpRestores() {
        start(new CounterModule());
        client.run("COUNTER.ADD k 5");
        client.send("RESTORE copy 0", client.call("DUMP k").bytes()).expectOk();
        client.send("COUNTER.GET copy").expect(5);
    }

    @Test
    void aValueThatCannotBeSavedFailsTheSnapshotAndKeepsTheOldOne() {
        start(new CounterModule(), "dir " + directory);
        client.run("COUNTER.ADD k 12", "SET other 1", "SAVE", "COUNTER.ADD k 1");
        assertThat(client.call("SAVE").isError()).isTrue();
        client.run("BGSAVE");
        server.awaitInfo("rdb_last_bgsave_status", "err");
        client.send("DUMP k").expectErrorStarting("ERR internal error");
        start(new CounterModule(), "dir " + directory);
        client.send("COUNTER.GET k").expect(12);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void aRewrittenLogHoldsTheValues(String preamble) {
        String[] settings = {
            "dir " + directory, "appendonly yes", "aof-use-rdb-preamble " + preamble
        };
        start(new CounterModule(), settings);
        client.run("COUNTER.ADD k 5", "BGREWRITEAOF", "COUNTER.ADD k 1");
        server.awaitInfo("aof_rewrite_in_progress", 0);
        client.run("COUNTER.ADD k 1");
        start(new CounterModule(), settings);
        client.send("COUNTER.GET k").expect(7);
    }

    @Test
    void eachWriteIsReplayedOnce() {
        CommandModule module =
                registrar -> {
                    var own = registrar.host();
                    registrar.add(
                            CounterModule.createKeyCommand(
                                    "both",
                                    (call, db, reply) -> {
                                        own.invoke("INCR", "invoked");
                                        var direct = db.forWrite(call.arg(1), Type.STRING);
                                        direct.setLong(direct.asLong() + 1);
                                        reply.ok();
                                    },
                                    WRITE),
                            CounterModule.createKeyCommand(
                                    "later",
                                    (call, _, _) ->
                                            own.await(
                                                    call,
                                                    CompletableFuture.completedFuture("awaited"),
                                                    Duration.ofDays(1),
                                                    (key, _, _, reply) ->
                                                            own.invoke("INCR", key).writeTo(reply)),
                                    WRITE));
                    registrar.onKeyEvent(
                            (_, _, _) -> own.invoke("INCR", "events"), KeyEvent.Group.MODULE);
                };
        String[] settings = {"dir " + directory, "appendonly yes"};
        start(module, settings);
        client.run("BOTH direct", "LATER awaited");
        start(module, settings);
        client.run("PING")
                .send("MGET direct invoked awaited events")
                .expectArray("1", "1", "1", "1");
    }

    @Test
    void aReplicaGetsTheValuesAndThenTheCommands(@TempDir Path replicaDirectory) {
        start(new CounterModule(), "dir " + directory, "repl-diskless-sync-delay 0");
        client.run("COUNTER.ADD k 5");
        try (var replica =
                TestServer.start(
                        clock,
                        List.of(new CounterModule()),
                        "dir " + replicaDirectory,
                        "replicaof 127.0.0.1 " + server.port())) {
            var reader = replica.connect();
            Polling.waitUntil(
                    "the snapshot is loaded",
                    () -> {
                        clock.advanceMillis(100);
                        return reader.call("COUNTER.GET k").toString().endsWith("5");
                    });
            client.send("EVAL", "return redis.call('COUNTER.ADD', KEYS[1], 2)", 1, "k").expect(7);
            Polling.waitUntil(
                    "the command has come",
                    () -> {
                        clock.advanceMillis(100);
                        return reader.call("COUNTER.GET k").asLong() == 7;
                    });
            reader.send("COUNTER.ADD k 1").expectErrorStarting("READONLY");
            assertThat(server.getInfoField("sync_full")).isEqualTo("1");
        }
    }
}
