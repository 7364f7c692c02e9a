package dev.aerie.redis.server.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every rule of the protocol again, with the sockets on other threads. */
class IoThreadsTest extends ProtocolTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"io-threads 3"};
    }

    @Test
    void clientsAreSpreadOverTheThreads() {
        server.connect().run("PING");
        server.connect().run("PING");
        assertThat(client.call("CLIENT LIST").text())
                .contains("io-thread=1", "io-thread=2", "io-thread=3");
        assertThat(server.getInfoField("io_threads_active")).isEqualTo("1");
    }

    @Test
    void transactionsOfManyClientsDoNotInterleave() {
        List<Client> clients = Stream.generate(server::connect).limit(6).toList();
        clients.forEach(each ->
                each.sendRaw("*1\r\n$5\r\nMULTI\r\nINCR n\r\nDECR n\r\nEXEC\r\n".repeat(500)));
        for (Client each : clients) {
            for (int i = 0; i < 500; i++) {
                each.expectOk().expect("QUEUED").expect("QUEUED").expectArray(1, 0);
            }
        }
    }

    @Test
    void aValueThatLooksLikeARequestStaysAValue() {
        String forged = "*1\r\n$8\r\nFLUSHALL\r\n";
        client.sendRaw("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$" + forged.length() + "\r\n");
        server.connect().run("PING");
        client.sendRaw(forged + "\r\n").expectOk().send("GET k").expect(forged);
    }

    @Test
    void aLongReplyIsSentWholeBeforeQuitCloses() {
        var value = new byte[20_000_000];
        client.send("SET big", value)
                .expectOk()
                .sendRaw("GET big\r\nQUIT\r\n")
                .expect(value)
                .expectOk()
                .expectClosed();
    }
}
