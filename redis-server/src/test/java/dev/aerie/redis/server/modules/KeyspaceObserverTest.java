package dev.aerie.redis.server.modules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CounterModule;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyspaceObserverTest extends ModuleTest {
    private final MirrorModule module = new MirrorModule();
    @TempDir Path directory;

    @Test
    void isCurrentInsideTransactionsAndScripts() {
        start(module);
        client.run("MULTI", "SET a 1", "MIRROR", "APPEND a 2", "MIRROR")
                .send("EXEC")
                .expectArray("OK", "0:a=1", 2, "0:a=12");
        client.send(
                        "EVAL",
                        "redis.call('DEL', 'a') redis.call('SET', 'b', 3) return redis.call('MIRROR')",
                        0)
                .expect("0:b=3");
    }

    @Test
    void followsRenameMoveCopyRestoreOverwriteSwapAndFlush() {
        start(module);
        client.run("MSET a 1 b 2 c 3", "RENAME a renamed", "MOVE b 1", "COPY c copy DB 2");
        client.send("RESTORE restored 0", client.call("DUMP c").bytes()).expectOk();
        client.run("SADD set m", "SUNIONSTORE c set");
        client.send("MIRROR").expect("0:renamed=1 0:restored=3 1:b=2 2:copy=3");
        client.run("SWAPDB 0 1", "FLUSHDB")
                .send("MIRROR")
                .expect("1:renamed=1 1:restored=3 2:copy=3");
        client.run("FLUSHALL").send("MIRROR").expect("");
    }

    @Test
    void followsExpirationAndEviction() {
        start(module, "maxmemory-policy allkeys-random");
        client.run("SET expiring 1 PX 10", "SET evicted 2");
        clock.advanceMillis(11);
        client.run("GET expiring", "CONFIG SET maxmemory 1").send("MIRROR").expect("");
        assertThat(module.events).endsWith("EXPIRATION expiring", "EVICTION evicted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void seesTheBaseAndTheCommandsOfAnAppendOnlyFile(String preamble) {
        String[] settings = {
            "dir " + directory, "appendonly yes", "aof-use-rdb-preamble " + preamble
        };
        start(new MirrorModule(), settings);
        client.run("SET base 1", "BGREWRITEAOF");
        server.awaitInfo("aof_rewrite_in_progress", 0);
        client.run("SELECT 1", "SET logged 2");

        start(module, settings);

        client.send("MIRROR").expect("0:base=1 1:logged=2");
        assertThat(module.events)
                .contains(
                        (preamble.equals("yes") ? "LOAD" : "COMMAND") + " base", "COMMAND logged");
    }

    @Test
    void stateOfAFailedLoadIsDiscardedAndThatOfASuccessfulOneReplacesTheOld() throws IOException {
        start(module, "dir " + directory, "enable-debug-command yes");
        client.run("SET saved 1", "SAVE", "RENAME saved live");
        Path file = directory.resolve("dump.rdb");
        byte[] content = Files.readAllBytes(file);

        Files.write(file, Arrays.copyOf(content, content.length - 1));
        assertThat(client.call("DEBUG RELOAD NOSAVE").isError()).isTrue();
        client.send("MIRROR").expect("0:live=1");
        assertThat(module.events).endsWith("LOAD saved", "discard 0:saved=1");

        Files.write(file, content);
        client.run("DEBUG RELOAD NOSAVE").send("MIRROR").expect("0:saved=1");
        assertThat(module.events).endsWith("LOAD saved", "discard 0:live=1");
    }

    @Test
    void mergingLoadReportsEachKeyOnceWithTheTypeThatItReplaces() {
        start(module, "dir " + directory, "enable-debug-command yes");
        client.run("SADD k m", "SET s 1", "SAVE", "MSET k 2 s 2 other 3");
        module.events.clear();
        client.run("DEBUG RELOAD NOSAVE NOFLUSH MERGE").send("MIRROR").expect("0:other=3 0:s=1");
        assertThat(module.events).containsExactlyInAnyOrder("LOAD k", "LOAD s");
    }

    @Test
    void replicaSeesTheSnapshotAndTheStream(@TempDir Path primaryDirectory) {
        start(module, "dir " + directory);
        client.run("SET old 0");
        try (var primary =
                TestServer.start(clock, "dir " + primaryDirectory, "repl-diskless-sync-delay 0")) {
            var writer = primary.connect().run("SET synced 1");
            client.run("REPLICAOF 127.0.0.1 " + primary.port());
            awaitMirror("0:synced=1");
            writer.run("SET streamed 2", "DEL synced");
            awaitMirror("0:streamed=2");
        }
    }

    @Test
    void seesTheKeysOfALostSlotBeingDeleted(@TempDir Path otherDirectory) {
        start(module, "cluster-enabled yes", "dir " + directory);
        try (var other = TestServer.start(clock, "cluster-enabled yes", "dir " + otherDirectory)) {
            Client winner = other.connect().run("CLUSTER SET-CONFIG-EPOCH 9");
            client.run("CLUSTER ADDSLOTSRANGE 0 16383");
            Polling.waitUntil(
                    "the cluster is up",
                    () -> {
                        clock.advanceMillis(100);
                        return !client.call("SET kept 1").isError();
                    });
            client.run("SET lost 2");
            String busPort =
                    client.call("CLUSTER NODES").text().replaceFirst("(?s).*?@(\\d+).*", "$1");
            winner.run(
                    "CLUSTER ADDSLOTS " + client.call("CLUSTER KEYSLOT lost").asLong(),
                    "CLUSTER MEET 127.0.0.1 " + server.port() + " " + busPort);
            awaitMirror("0:kept=1");
        }
    }

    @Test
    void observerCannotReenterTheServerAndItsFailureChangesNothing() {
        var failures = new CopyOnWriteArrayList<Throwable>();
        var uses = new ArrayList<Consumer<Value>>();
        start(registrar -> {
            var observer =
                    new KeyspaceObserver() {
                        @Override
                        public void onKeyChanged(int database, Value value, Cause cause) {
                            uses.forEach(
                                    use -> failures.add(catchThrowable(() -> use.accept(value))));
                            throw new AssertionError("from the observer");
                        }

                        @Override
                        public void onFlush(int database) {}

                        @Override
                        public void onSwap(int firstDatabase, int secondDatabase) {}
                    };
            registrar.observeKeyspace(
                    registrar.addDatasetLocal(() -> observer, state -> {}), _ -> true);
            registrar.add(
                    CounterModule.createKeyCommand(
                            "try",
                            (call, db, reply) -> {
                                var other = db.forWrite(Bytes.of("other"), Type.STRING);
                                uses.addAll(
                                        List.of(
                                                Value::delete,
                                                _ -> other.setLong(1),
                                                _ -> db.size(),
                                                _ -> registrar.host().invoke("DEL", "k")));
                                try (var string = db.forWrite(call.arg(1), Type.STRING)) {
                                    string.setLong(7);
                                }
                                reply.ok();
                            },
                            Flag.WRITE));
        });
        client.send("TRY k").expectOk().send("MGET k other").expectArray("7", null);
        assertThat(failures)
                .hasSize(4)
                .hasOnlyElementsOfType(IllegalStateException.class)
                .doesNotContainNull();
    }

    @Test
    void unloadingStopsTheObserverAndDiscardsItsState() {
        start(module, "enable-module-command yes");
        client.run("SET a 1", "MODULE UNLOAD mirrormodule", "SET b 2");
        assertThat(module.events).containsExactly("COMMAND a", "discard 0:a=1");
    }

    private void awaitMirror(String expected) {
        Polling.waitUntil(
                "the mirror is " + expected,
                () -> {
                    clock.advanceMillis(100);
                    var reply = client.call("MIRROR");
                    return !reply.isError() && reply.text().equals(expected);
                });
    }
}
