package dev.aerie.redis.server.modules;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.testkit.Polling;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The server's services for a module. */
class HostTest extends ModuleTest {
    /** {@code TRY key command argument...} */
    private final Handler invoking =
            (call, _, reply) ->
                    host.invoke(
                                    call.arg(2).toString(),
                                    IntStream.range(3, call.count()).mapToObj(call::arg).toArray())
                            .writeTo(reply);

    private volatile CompletableFuture<Long> work = new CompletableFuture<>();

    private final Handler awaiting =
            (call, _, _) ->
                    host.await(
                            call,
                            work,
                            Duration.ofSeconds(1),
                            (number, again, db, reply) -> {
                                db.forWrite(again.arg(1), Type.STRING).setLong(number);
                                reply.integer(number);
                            });

    @Test
    void invokesInTheCallersDatabase() {
        startTrying(invoking, WRITE);
        client.run("SELECT 3");
        client.send("TRY k RPUSH k a b").expect(2);
        client.send("TRY k LRANGE k 0 -1").expectArray("a", "b");
        client.send("TRY k BLPOP missing 0").expectNull();
        client.send("TRY k GET k").expectWrongType();
        client.send("TRY k NOPE").expectError("ERR unknown command 'NOPE'");
        client.send("TRY k GET").expectErrorStarting("ERR wrong number of arguments for 'get'");
        client.send("TRY k SUBSCRIBE c").expectError("ERR a module cannot invoke 'subscribe'");
        client.send("TRY k SELECT 0").expectOk().send("LLEN k").expect(2);
        client.send("TRY k ".repeat(33) + "PING")
                .expectErrorStarting("ERR modules' commands are nested");
        client.send("TRY k ".repeat(32) + "PING").expect("PONG");
    }

    @Test
    void invokesWithTheCallersPermissions() {
        startTrying(invoking, READONLY);
        client.send("TRY k SET k v").expectError(INTERNAL_ERROR);
        client.run("ACL SETUSER reader on nopass ~public* +@read", "AUTH reader any");
        client.send("TRY public GET public").expectNull();
        client.send("TRY secret GET public").expectErrorStarting("NOPERM");
        client.send("TRY public GET secret").expectErrorStarting("NOPERM");
    }

    @Test
    void repliesLaterAndInOrder() {
        startTrying(awaiting, WRITE);
        client.sendRaw("TRY k\r\nGET k\r\n");
        server.awaitBlockedClients(1);
        server.connect().send("GET k").expectNull();
        work.complete(7L);
        client.expect(7).expect("7");
        client.run("MULTI", "TRY other").send("EXEC").expectArray(7);
    }

    @Test
    void awaitedWorkMayFailOrTimeOut() {
        startTrying(awaiting, WRITE);
        client.send("TRY k");
        server.awaitBlockedClients(1);
        clock.advanceMillis(1_001);
        client.expectNullArray();
        work.complete(1L);
        client.send("GET k").expectNull();
        work = CompletableFuture.failedFuture(Errors.of("work failed"));
        client.send("TRY k").expectError("ERR work failed");
        work = CompletableFuture.failedFuture(new Exception());
        client.send("TRY k").expectError(INTERNAL_ERROR);
    }

    @Test
    void aContinuationMayWaitAgain() {
        startTrying(
                (call, _, _) ->
                        host.await(
                                call,
                                CompletableFuture.completedFuture(0),
                                Duration.ofDays(1),
                                (_, again, db, reply) -> awaiting.handle(again, db, reply)),
                WRITE);
        client.send("TRY k").expectNoReply();
        work.complete(3L);
        client.expect(3).send("PING").expect("PONG");
    }

    @Test
    void timersRunOnTheServersClockUntilCancelled() {
        start(registrar -> {
            host = registrar.host();
            var ticks = host.every(Duration.ofSeconds(1), () -> host.invoke("INCR", "ticks"));
            host.after(Duration.ofMillis(500), () -> host.invoke("NOPE"));
            host.after(
                    Duration.ofMillis(1_500),
                    () -> {
                        ticks.cancel();
                        host.invoke("SET", "cancelled", 1);
                    });
        });
        clock.advanceMillis(1_000);
        Polling.waitUntil("the first tick", () -> client.call("EXISTS ticks").asLong() == 1);
        clock.advanceMillis(5_000);
        Polling.waitUntil("the cancellation", () -> client.call("EXISTS cancelled").asLong() == 1);
        client.send("GET ticks").expect("1");
        assertThatIllegalStateException().isThrownBy(() -> host.invoke("PING"));
        host.execute(() -> host.invoke("RPUSH", "done", 1));
        client.send("BLPOP done 0").expectArray("done", "1");
    }

    @Test
    void tasksDoNotWriteDuringAPause() {
        startTrying(invoking);
        client.run("CLIENT PAUSE 1000 WRITE");
        assertThat(CompletableFuture.supplyAsync(() -> host.invoke("SET", "k", "v"), host))
                .failsWithin(Duration.ofSeconds(20))
                .withThrowableThat()
                .withMessageContaining("writes are paused");
        client.send("EXISTS k").expect(0);
    }

    @Test
    void receivesTheEventsThatItRegisteredFor() {
        start(registrar ->
                registrar.onKeyEvent(
                        (database, key, event) ->
                                registrar
                                        .host()
                                        .invoke(
                                                "RPUSH",
                                                "events",
                                                database + ":" + key + ":" + event.name()),
                        KeyEvent.Group.STRING,
                        KeyEvent.Group.EXPIRED));
        client.run("SELECT 2", "SET k v PX 10", "SADD ignored m");
        clock.advanceMillis(11);
        client.send("GET k").expectNull();
        assertThat(client.call("LRANGE events 0 -1").texts())
                .containsExactly("2:k:set", "2:k:expired");
    }
}
