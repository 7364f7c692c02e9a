package dev.aerie.redis.server.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ProtocolTest extends ServerTest {
    @Test
    void anUnknownCommandQuotesItsArgumentsIfItHasAny() {
        client.send("nosuch").expectError("ERR unknown command 'nosuch'");
        client.send("nosuch a")
                .expectError("ERR unknown command 'nosuch', with args beginning with: 'a' ");
    }

    @Test
    void takesInlineRequestsAndSkipsEmptyOnes() {
        client.sendRaw("\r\nset k \"a b\"\n*0\r\nGET k\r\n").expectOk().expect("a b");
    }

    @Test
    void takesARequestByteByByte() {
        client.sendInChunks(1, "SET key value").expectOk();
        client.sendInChunks(1, "GET key").expect("value");
    }

    @Test
    void answersALongPipelineInOrder() {
        client.sendRaw("INCR n\r\n".repeat(20_000));
        for (int i = 1; i <= 20_000; i++) {
            client.expect(i);
        }
    }

    @Test
    void carriesLargeBinaryKeysAndValues() {
        var key = new byte[300_000];
        var value = new byte[5_000_000];
        new Random(1).nextBytes(key);
        new Random(2).nextBytes(value);
        client.send("SET", key, value).expectOk().send("GET", key).expect(value);
    }

    @Test
    void aMalformedRequestIsReportedInOrderAndClosesOnlyItsClient() {
        var other = server.connect();
        client.sendRaw("SET a 1\r\n*1\r\n$x\r\nSET a 2\r\n")
                .expectOk()
                .expectError("ERR Protocol error: invalid bulk length")
                .expectClosed();
        other.send("GET a").expect("1");
    }

    @Test
    void nothingAfterQuitRuns() {
        client.sendRaw("QUIT\r\nSET a 1\r\n").expectOk().expectClosed();
        server.connect().send("EXISTS a").expect(0);
    }

    @Test
    void requestsBehindABlockedOneWaitForIt() {
        client.sendRaw("BLPOP list 0\r\nSET a 1\r\n");
        server.awaitBlockedClients(1);
        var other = server.connect();
        other.send("EXISTS a").expect(0).run("RPUSH list x");
        client.expectArray("list", "x").expectOk();
    }

    @Test
    void aDeclaredLengthReservesNothing() {
        long id = client.call("CLIENT ID").asLong();
        client.sendRaw("*2000000000\r\n$500000000\r\nabc");
        var other = server.connect();
        Polling.waitUntil(
                "the bytes have arrived",
                () -> !other.call("CLIENT LIST ID", id).text().contains(" qbuf=0 "));
        assertThat(other.call("CLIENT LIST").text()).doesNotContainPattern("tot-mem=\\d{6}");
    }

    @Test
    void aClientPastTheQueryLimitIsClosed() {
        client.run("CONFIG SET client-query-buffer-limit 1mb");
        client.sendRaw("*1\r\n$2000000\r\n" + "x".repeat(1 << 20));
        server.awaitInfo("client_query_buffer_limit_disconnections", 1);
    }

    @Test
    void aSlowReaderDelaysNoOneElseAndLosesNothing() {
        var value = new byte[1_000_000];
        client.send("SET big", value).expectOk().sendRaw("GET big\r\n".repeat(30));
        server.connect().send("PING").expect("PONG");
        for (int i = 0; i < 30; i++) {
            client.expect(value);
        }
    }

    @Test
    void aLongReplyKeepsItsValueWhateverHappensToTheKeyMeanwhile() {
        var value = new byte[12_000_000];
        new Random(3).nextBytes(value);
        var reader = server.connect();
        for (String change :
                List.of("SETRANGE big 11000000 x", "APPEND big x", "SET big x", "FLUSHALL")) {
            client.send("SET big", value).expectOk().run("CONFIG RESETSTAT");
            reader.send("MGET big big");
            server.awaitInfo("keyspace_hits", 2);
            client.run(change).send("SET big", new byte[value.length]).expectOk().run("FLUSHALL");
            reader.expectArray(value, value);
        }
        Polling.waitUntil(
                "all is freed",
                () -> Long.parseLong(server.getInfoField("used_memory_dataset")) < 1_000_000);
    }

    @Test
    void helloSwitchesTheProtocolAndResetSwitchesItBack() {
        client.send("HELLO 4").expectError("NOPROTO unsupported protocol version");
        assertThat(client.call("HELLO 3 SETNAME me").field("proto").asLong()).isEqualTo(3);
        client.send("GET missing").expectRaw("_\r\n").send("CLIENT GETNAME").expect("me");
        client.send("RESET").expect("RESET").send("CLIENT GETNAME").expectRaw("$-1\r\n");
    }

    @Test
    void anHttpRequestClosesTheConnectionBeforeItsBodyRuns() {
        client.sendRaw("POST / HTTP/1.1\r\n\r\nSET a 1\r\n").expectClosed();
        server.connect().send("EXISTS a").expect(0);
    }

    @Test
    void aHandlerThatThrowsGivesOneError() {
        CommandModule broken =
                registrar ->
                        registrar.add(
                                Command.named("broken")
                                        .handler((_, _, reply) -> {
                                            reply.array(2);
                                            throw new IllegalStateException("on purpose");
                                        }));
        try (var own = TestServer.start(clock, List.of(broken), "loglevel nothing")) {
            own.connect()
                    .sendRaw("BROKEN\r\nPING\r\n")
                    .expectErrorStarting("ERR internal error in 'broken'")
                    .expect("PONG");
        }
    }
}
