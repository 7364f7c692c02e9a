package dev.aerie.redis.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A subscription stays subject to the user that created it after its client changes user. */
class ReauthenticationTest extends ServerTest {
    @BeforeEach
    void createUsers() {
        client.run("ACL SETUSER ann on nopass &news +@all", "ACL SETUSER bob on nopass &* +@all");
    }

    @ParameterizedTest
    @CsvSource({
        "SUBSCRIBE, AUTH bob x, ACL SETUSER ann resetchannels",
        "PSUBSCRIBE, HELLO 3 AUTH bob x, ACL SETUSER ann resetchannels &n*",
        "SSUBSCRIBE, AUTH bob x, ACL SETUSER ann reset",
        "SUBSCRIBE, AUTH default x, ACL DELUSER ann"
    })
    void revokingTheFirstUserClosesTheClient(String subscribe, String login, String revocation) {
        Client subscriber = server.connect().resp3().run("AUTH ann x", subscribe + " news", login);

        client.run(revocation).send("PUBLISH news text").expect(0);

        subscriber.expectClosed();
    }

    @Test
    void otherChangesLeaveTheClientConnected() {
        Client subscriber = server.connect().resp3().run("AUTH ann x", "SUBSCRIBE news");
        subscriber.run("AUTH bob x");

        client.run("ACL SETUSER bob resetchannels", "ACL SETUSER ann &other", "PUBLISH news one");
        subscriber.expectPush("message", "news", "one").run("UNSUBSCRIBE news");

        client.run("ACL DELUSER ann");
        subscriber.send("PING").expect("PONG");
    }

    @Test
    void transactionThatRevokesItsOwnChannelReceivesNoFurtherMessage() {
        Client subscriber = server.connect().resp3().run("AUTH ann x", "SUBSCRIBE news");
        subscriber.run("AUTH bob x", "MULTI", "ACL SETUSER ann resetchannels", "PUBLISH news text");

        subscriber.send("EXEC").expectRaw("*2\r\n+OK\r\n").expectClosed();
    }

    @Test
    void deletingTheUserThatStartedMonitorClosesTheClient() {
        Client former = server.connect().run("AUTH ann x", "AUTH bob x");
        Client monitor = server.connect().run("AUTH ann x", "MONITOR");
        monitor.send("AUTH bob x").expectOk();
        assertThat(monitor.read().text()).contains("AUTH");

        client.run("ACL DELUSER ann");

        monitor.expectClosed();
        former.send("PING").expect("PONG");
    }
}
