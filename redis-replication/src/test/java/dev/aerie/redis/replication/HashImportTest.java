package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** HIMPORT, whose fieldsets belong to a connection or script and so never reach a replica. */
class HashImportTest extends ReplicatedTest {
    private static final String NO_FIELDSET = "ERR no such fieldset";

    @Test
    void valuesFollowTheFieldsetsOrderAndHashesShareATemplate() {
        client.run("HIMPORT PREPARE one name id age", "HIMPORT PREPARE two age name id");
        client.run("HSET a old 1", "EXPIRE a 100");
        client.send("HIMPORT SET a one ann 1 30").expectOk();
        client.send("HIMPORT SET b two 40", "b".repeat(65), 2).expectOk();
        client.send("HGETALL a").expectMap("id", "1", "age", "30", "name", "ann");
        client.send("HMGET b id age").expectArray("2", "40");
        client.send("TTL a").expect(-1);
        client.send("OBJECT ENCODING a").expect("template-listpack");
        client.send("OBJECT ENCODING b").expect("template-array");
        assertThat(primary.getInfoField("hash_templates")).isEqualTo("1");
        assertThat(primary.getInfoField("hash_template_keys")).isEqualTo("2");
        assertThat(client.call("MEMORY STATS").field("hash.templates").asLong())
                .isPositive()
                .hasToString(primary.getInfoField("used_memory_hash_templates"));
    }

    @Test
    void subkeyNotificationNamesEveryField() {
        client.run("CONFIG SET notify-keyspace-events Sh", "HIMPORT PREPARE set bb a");
        Client subscriber = primary.connect().run("SUBSCRIBE __subkeyspace@0__:k");
        client.run("HIMPORT SET k set 1 2");
        subscriber.expectPush("message", "__subkeyspace@0__:k", "hset|1:a,2:bb");
    }

    @Test
    void wrongArgumentsAreRejected() {
        client.run("HIMPORT PREPARE set a b", "SET text 1");
        client.send("HIMPORT PREPARE set a b a")
                .expectError("ERR duplicate field name in fieldset");
        client.send("HIMPORT SET text missing 1").expectWrongType();
        client.send("HIMPORT SET k missing 1").expectError(NO_FIELDSET);
        client.send("HIMPORT SET k set 1")
                .expectError("ERR value count does not match fieldset field count");
        client.send("HIMPORT PREPARE set")
                .expectError("ERR wrong number of arguments for 'himport|prepare' command");
        client.send("EXISTS k").expect(0);
    }

    @Test
    void fieldsetLastsUntilItIsDiscardedOrItsOwnerEnds() {
        client.run(
                "HIMPORT PREPARE x a",
                "HIMPORT PREPARE y b",
                "HIMPORT PREPARE y c",
                "HIMPORT PREPARE z c");
        Client other = primary.connect();
        other.send("HIMPORT SET k x 1").expectError(NO_FIELDSET);
        client.send("HIMPORT DISCARD x").expect(1).send("HIMPORT DISCARD x").expect(0);
        client.send("HIMPORT DISCARDALL").expect(2);
        client.run("HIMPORT PREPARE x a", "RESET")
                .send("HIMPORT SET k x 1")
                .expectError(NO_FIELDSET);
        client.send(
                        "EVAL",
                        "redis.call('HIMPORT', 'PREPARE', 'x', 'a') return redis.call('HIMPORT', 'SET', 'k', 'x', 1)",
                        0)
                .expectOk();
        client.send("EVAL", "return redis.call('HIMPORT', 'SET', 'k', 'x', 1)", 0)
                .expectErrorStarting(NO_FIELDSET);
        client.run("DEL k");
        other.run("HIMPORT PREPARE x a").close();
        primary.awaitInfo("hash_templates", 0);
    }

    @Test
    void replicasReceiveTemplateHashesAndMemberTtls() throws IOException {
        client.run(
                "HIMPORT PREPARE set a b",
                "HIMPORT SET early set 1 2",
                "SADDEX s EX 100 MEMBERS 2 a b");
        TestServer replica = startReplicaOf(primary);
        client.run(
                "HIMPORT SET late set 3 4",
                "HSET early c 5",
                "SPERSIST s MEMBERS 1 a",
                "SADDEX s EX 9 MEMBERS 1 c");
        client.send("HIMPORT SET large set 1", "v".repeat(2 << 20)).expectOk();
        awaitSync(primary, replica);
        assertSameData(primary, replica);
        Client reader = replica.connect();
        reader.send("OBJECT ENCODING large").expect("hashtable");
        assertThat(replica.getInfoField("hash_template_keys")).isEqualTo("2");
        assertThat(reader.call("SPEXPIRETIME s MEMBERS 3 a b c"))
                .isEqualTo(client.call("SPEXPIRETIME s MEMBERS 3 a b c"));
    }
}
