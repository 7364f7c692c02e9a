package dev.aerie.redis.server.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import java.io.UncheckedIOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ClientLimitsTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"loglevel nothing"};
    }

    @Test
    void anIdleClientTimesOutButABlockedOneDoesNot() {
        var blocked = server.connect().send("BLPOP a 0");
        server.awaitBlockedClients(1);
        client.run("CONFIG SET timeout 5");
        clock.advance(Duration.ofSeconds(6));
        client.expectClosed();
        server.connect().run("RPUSH a x");
        blocked.expectArray("a", "x");
    }

    @Test
    void clientsPastMaxclientsAreTurnedAway() {
        client.run("CONFIG SET maxclients 1");
        server.connect().expectError("ERR max number of clients reached").expectClosed();
        client.send("PING").expect("PONG");
    }

    @Test
    void theHardLimitAbortsAHugeReply() {
        client.run("SADD s member", "CONFIG SET client-output-buffer-limit 'normal 1mb 0 0'");
        client.send("SRANDMEMBER s -50000000").expectClosed();
        server.awaitInfo("client_output_buffer_limit_disconnections", 1);
    }

    @Test
    void aTransactionEndsEvenIfItsClientIsClosedOnTheWay() {
        client.run(
                "SETRANGE big 2000000 x",
                "CONFIG SET client-output-buffer-limit 'normal 1mb 0 0'",
                "MULTI",
                "GET big",
                "GET big",
                "SET done 1");
        client.send("EXEC").expectClosed();
        server.connect().send("GET done").expect("1");
    }

    @Test
    void anUnauthenticatedClientThatNeverReadsIsReset() {
        client.run("CONFIG SET requirepass secret");
        Client writer = server.connect();
        String requests = "GET k\r\n".repeat(10_000);
        assertThatThrownBy(
                        () -> {
                            for (int i = 0; i < 2_000; i++) {
                                writer.sendRaw(requests);
                            }
                        })
                .isInstanceOf(UncheckedIOException.class);
        assertThat(client.call("INFO stats").text())
                .contains("client_output_buffer_limit_disconnections:1\r\n");
    }

    @Test
    void theSoftLimitAllowsSomeSeconds() {
        client.run(
                        "SETRANGE big 50000000 x",
                        "CONFIG SET client-output-buffer-limit 'normal 0 1mb 3'")
                .send("GET big");
        server.awaitInfo("keyspace_hits", 1);
        clock.advance(Duration.ofSeconds(2));
        server.awaitInfo("connected_clients", 2);
        clock.advance(Duration.ofSeconds(2));
        server.awaitInfo("client_output_buffer_limit_disconnections", 1);
    }

    @Test
    void outputLimitsAreSetOneClassAtATime() {
        client.run("CONFIG SET client-output-buffer-limit 'replica 1kb 2 3'")
                .send("CONFIG GET client-output-buffer-limit")
                .expectMap(
                        "client-output-buffer-limit",
                        "normal 0 0 0 slave 1024 2 3 pubsub 33554432 8388608 60");
        client.send("CONFIG SET client-output-buffer-limit 'master 0 0 0'")
                .expectErrorStarting("ERR CONFIG SET failed");
    }

    @Test
    void maxmemoryClientsEvictsTheLargestThatHasNotOptedOut() {
        client.run(
                "CLIENT NO-EVICT ON",
                "SETRANGE big 50000000 x",
                "CONFIG SET maxmemory-clients 10mb");
        var small = server.connect().run("PING");
        server.connect().send("GET big");
        server.awaitInfo("evicted_clients", 1);
        small.send("PING").expect("PONG");
    }

    @Test
    void aClientPastMaxmemoryClientsCostsNoKeysEvenWithinOnePipeline() {
        client.run(
                "SETRANGE big 1000000 x",
                "CONFIG SET maxmemory 20mb maxmemory-policy allkeys-lru maxmemory-clients 3mb");
        server.connect().sendRaw("GET big\r\n".repeat(50));
        server.awaitInfo("evicted_clients", 1);
        client.send("EXISTS big").expect(1);
    }

    @Test
    void aRequestLargerThanMaxmemoryClientsIsNotAwaited() {
        client.run("CONFIG SET maxmemory-clients 1mb");
        String declaration = "*2\r\n$4\r\nECHO\r\n$2000000\r\n";
        var exempt = server.connect().sendRaw("CLIENT NO-EVICT ON\r\n" + declaration).expectOk();
        server.connect().sendRaw(declaration).expectClosed();
        exempt.sendRaw("x".repeat(2_000_000) + "\r\n").expect("x".repeat(2_000_000));
    }

    @Test
    void theParsedPartOfARequestIsListedApartFromTheRest() {
        server.connect().sendRaw("*2\r\n$4\r\nECHO\r\n$9\r\nhello");
        Polling.waitUntil(
                "the request is listed",
                () ->
                        client.call("CLIENT LIST")
                                .text()
                                .matches("(?s).* qbuf=5 \\S+ argv-mem=18 .*"));
    }
}
