package dev.aerie.redis.server.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubkeyNotificationsTest extends ServerTest {
    @Test
    void eachChannelHasItsFormat() {
        Client subscriber = subscribe("hSTIV");

        client.run("HSET key a 1 bc 2");

        assertThat(readMessages(subscriber))
                .containsExactly(
                        "__subkeyspace@0__:key hset|1:a,2:bc",
                        "__subkeyevent@0__:hset 3:key|1:a,2:bc",
                        "__subkeyspaceitem@0__:key\na hset",
                        "__subkeyspaceitem@0__:key\nbc hset",
                        "__subkeyspaceevent@0__:hset|key 1:a,2:bc");
    }

    @Test
    void aKeyWithALineFeedHasNoItemChannel() {
        Client subscriber = subscribe("hI");

        client.send("HSET", "two\nlines", "a", "1").expect(1);

        assertThat(readMessages(subscriber)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            textBlock =
                    """
                    HDEL hash a missing;                      hdel|1:a
                    HSETNX hash c 1;                          hset|1:c
                    HINCRBY hash a 1;                         hincrby|1:a
                    HINCRBYFLOAT hash a 1;                    hincrbyfloat|1:a
                    HGETDEL hash FIELDS 2 b missing;          hdel|1:b
                    HGETEX hash PERSIST FIELDS 2 a b;         hpersist|1:b
                    HEXPIRE hash 9 NX FIELDS 2 a b;           hexpire|1:a
                    HEXPIRE hash 0 FIELDS 1 a;                hdel|1:a
                    HSETEX hash EX 9 FIELDS 1 c 1;            hset|1:c hexpire|1:c
                    HSETEX hash PXAT 1 FIELDS 1 c 1;          hset|1:c hdel|1:c
                    SADDEX set EX 100 MEMBERS 2 a b;          sadd|1:a sexpire|1:a
                    SEXPIRE set 0 MEMBERS 1 a;                srem|1:a
                    SPERSIST set MEMBERS 2 a b;               spersist|1:b
                    """)
    void aCommandNamesTheSubkeysThatItChanged(String command, String payloads) {
        client.run(
                "HSET hash a 1 b 2",
                "HEXPIRE hash 100 FIELDS 1 b",
                "SADD set a b",
                "SEXPIRE set 100 MEMBERS 1 b");
        Client subscriber = subscribe("AS");

        client.run(command);

        assertThat(readMessages(subscriber))
                .map(message -> message.split(" ", 2)[1])
                .containsExactly(payloads.split(" ", -1));
    }

    @Test
    void expiryNamesTheSubkeys() {
        client.run("HSETEX hash PX 5 FIELDS 1 a 1", "SADDEX set PX 5 MEMBERS 1 b");
        Client subscriber = subscribe("AV");

        clock.advanceMillis(1_000);
        server.awaitInfo("expired_subkeys", 2);

        assertThat(readMessages(subscriber))
                .containsExactlyInAnyOrder(
                        "__subkeyspaceevent@0__:hexpired|hash 1:a",
                        "__subkeyspaceevent@0__:sexpired|set 1:b");
    }

    @Test
    void replacingAValueNotifiesOverwrittenAndTypeChanged() {
        client.run("SET a 1", "SADD b member", "SET c 1");
        Client subscriber = subscribe("Kg$oc");

        client.run("INCR a", "SET a 2", "SUNIONSTORE a b", "RENAME b c");

        assertThat(readMessages(subscriber))
                .map(message -> message.split(":", 2)[1])
                .containsExactly(
                        "a incrby",
                        "a overwritten",
                        "a set",
                        "a overwritten",
                        "a type_changed",
                        "b rename_from",
                        "c rename_to",
                        "c overwritten",
                        "c type_changed");
    }

    @Test
    void theSettingListsItsLettersInRedisOrder() {
        client.run("CONFIG SET notify-keyspace-events VITSmEKconA");

        client.send("CONFIG GET notify-keyspace-events")
                .expectMap("notify-keyspace-events", "AnocKEmSTIV");
    }

    private Client subscribe(String letters) {
        client.run("CONFIG SET notify-keyspace-events " + letters);
        return server.connect().run("PSUBSCRIBE *");
    }

    private static List<String> readMessages(Client subscriber) {
        return Stream.generate(subscriber.send("PING")::read)
                .map(Frame::texts)
                .takeWhile(message -> message.getFirst().equals("pmessage"))
                .map(message -> message.get(2) + " " + message.get(3))
                .toList();
    }
}
