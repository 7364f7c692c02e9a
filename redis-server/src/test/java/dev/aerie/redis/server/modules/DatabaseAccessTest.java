package dev.aerie.redis.server.modules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.testkit.TestServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@link Host#readDatabase} and {@link Host#writeDatabase}. */
class DatabaseAccessTest extends ModuleTest {
    private static final Bytes KEY = Bytes.of("k");
    private final CommandModule module = registrar -> host = registrar.host();

    @Test
    void timerWriteWakesBlockedClientsAndIsPropagated(@TempDir Path directory) {
        String[] settings = {"dir " + directory, "appendonly yes"};
        start(
                registrar ->
                        registrar
                                .host()
                                .after(
                                        Duration.ofSeconds(1),
                                        () ->
                                                registrar
                                                        .host()
                                                        .writeDatabase(
                                                                2,
                                                                db -> {
                                                                    var list =
                                                                            db.forWrite(
                                                                                    KEY, Type.LIST);
                                                                    list.insert(
                                                                            0, Bytes.of("second"));
                                                                    list.insert(
                                                                            0, Bytes.of("first"));
                                                                    db.database(5)
                                                                            .forWrite(
                                                                                    KEY,
                                                                                    Type.STRING)
                                                                            .setLong(5);
                                                                    registrar
                                                                            .host()
                                                                            .invoke(
                                                                                    "INCR",
                                                                                    "count");
                                                                })),
                settings);
        client.run("SELECT 2").send("BLPOP k 0");
        server.awaitBlockedClients(1);
        clock.advanceMillis(1_000);
        client.expectArray("k", "first");

        start(module, settings);
        client.run("SELECT 2")
                .send("LRANGE k 0 -1")
                .expectArray("second")
                .send("GET count")
                .expect("1");
        client.run("SELECT 5").send("GET k").expect("5");
    }

    @Test
    void listenerReadsTheKeyOfItsEvent() {
        var length = new CompletableFuture<Long>();
        start(registrar ->
                registrar.onKeyEvent(
                        (database, key, _) ->
                                length.complete(
                                        registrar
                                                .host()
                                                .readDatabase(
                                                        database,
                                                        db -> db.forRead(key, Type.LIST).size())),
                        KeyEvent.Group.LIST));
        client.run("SELECT 4", "RPUSH k a b c");

        assertThat(length).succeedsWithin(Duration.ofSeconds(20)).isEqualTo(3L);
    }

    @Test
    void readerCannotWriteOrRetainTheDatabase() {
        start(module);
        assertTaskFails(
                () -> host.readDatabase(0, db -> db.forWrite(KEY, Type.STRING)), "flagged WRITE");
        assertTaskFails(() -> host.readDatabase(0, db -> db).size(), "after its call returned");
        assertTaskFails(() -> host.readDatabase(99, Db::size), "out of range");
    }

    @Test
    void writeIsRejectedWhereAClientsWouldBe() {
        start(module);
        Runnable write =
                () -> host.writeDatabase(0, db -> db.forWrite(KEY, Type.STRING).setLong(1));
        client.run("CLIENT PAUSE 1000 WRITE");
        assertTaskFails(write, "writes are paused");
        client.run("CLIENT UNPAUSE", "CONFIG SET maxmemory 1");
        assertTaskFails(write, "OOM");
        client.run("CONFIG SET maxmemory 0");
        try (var primary = TestServer.start(clock)) {
            client.run("REPLICAOF 127.0.0.1 " + primary.port());
            assertTaskFails(write, "READONLY");
            assertThat(CompletableFuture.supplyAsync(host::isReplica, host).join()).isTrue();
        }
        client.send("EXISTS k").expect(0);
    }

    private void assertTaskFails(Runnable task, String expectedMessage) {
        assertThatThrownBy(CompletableFuture.runAsync(task, host)::join)
                .hasMessageContaining(expectedMessage);
    }
}
