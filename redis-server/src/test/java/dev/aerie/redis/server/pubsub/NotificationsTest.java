package dev.aerie.redis.server.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NotificationsTest extends ServerTest {
    private Client listen(String classes) {
        client.run("CONFIG SET notify-keyspace-events " + classes);
        return server.connect().run("PSUBSCRIBE *");
    }

    private static void expectEvent(Client listener, String event, String key) {
        listener.expectPush("pmessage", "*", "__keyevent@0__:" + event, key);
    }

    @Test
    void anEventIsNotifiedByKeyAndThenByName() {
        Client listener = listen("KEA");
        client.run("SELECT 3", "SET k v");
        listener.expectPush("pmessage", "*", "__keyspace@3__:k", "set");
        listener.expectPush("pmessage", "*", "__keyevent@3__:set", "k");
    }

    @Test
    void onlySelectedClassesAreNotified() {
        Client listener = listen("Egnm");
        client.run("OBJECT ENCODING other", "GET k", "SET k v", "SET k w", "DEL k");
        expectEvent(listener, "keymiss", "k");
        expectEvent(listener, "new", "k");
        expectEvent(listener, "del", "k");
    }

    @Test
    void aKeyExpiresWithALogMessageWithoutBeingRead() {
        Client listener = listen("Ex");
        client.run("SET k v PX 10");
        clock.advanceMillis(1_000);
        client.run("PING");
        expectEvent(listener, "expired", "k");
    }

    @Test
    void aValueThatHasAlreadyExpiredIsCountedButNotStored() {
        byte[] payload = client.run("SET old v").call("DUMP old").bytes().toArray();
        Client listener = listen("EAn");
        client.send("SET missing v PXAT 1").expectOk();
        client.send("RESTORE missing 1", payload, "ABSTTL").expectOk();
        client.send("SET old w GET EXAT 1").expect("v").send("DBSIZE").expect(0);
        expectEvent(listener, "del", "old");
        assertThat(server.getInfoField("expired_keys")).isEqualTo("3");
    }

    @Test
    void anEvictionIsNotified() {
        Client listener = listen("Ee");
        client.run("SET k v", "CONFIG SET maxmemory-policy allkeys-lru maxmemory 1", "PING");
        expectEvent(listener, "evicted", "k");
    }

    @Test
    void theSettingIsShownInOneOrderAndLosesNothing() {
        Map.of("''", "", "KA", "AK", "mE$nKg", "g$nKEm", "g$lshzxetdbaE", "AE", "AKEmn", "AnKEm")
                .forEach((given, shown) ->
                        client.run("CONFIG SET notify-keyspace-events " + given)
                                .send("CONFIG GET notify-keyspace-events")
                                .expectMap("notify-keyspace-events", shown));
        client.send("CONFIG SET notify-keyspace-events Kq")
                .expectErrorStarting("ERR CONFIG SET failed");
    }
}
