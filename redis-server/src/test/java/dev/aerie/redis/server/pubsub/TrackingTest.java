package dev.aerie.redis.server.pubsub;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrackingTest extends ServerTest {
    private Client track(String options) {
        return server.connect().resp3().run("CLIENT TRACKING ON " + options);
    }

    private static void expectNoMore(Client cache) {
        cache.send("PING").expect("PONG");
    }

    @Test
    void eachReaderIsNotifiedOnce() {
        List<Client> caches =
                Stream.generate(() -> track("").run("MGET a b", "GET a")).limit(3).toList();
        assertThat(server.getInfoField("tracking_total_items")).isEqualTo("6");
        client.run("SET a 1", "SET a 2", "SET unread 3");
        caches.forEach(cache -> expectNoMore(cache.expectPush("invalidate", list("a"))));
        assertThat(server.getInfoField("tracking_total_keys")).isEqualTo("1");
        assertThat(server.getInfoField("tracking_total_items")).isEqualTo("3");
    }

    @Test
    void anInvalidationFollowsTheWholeReply() {
        Client cache = track("").run("MULTI", "GET a", "SET a 1", "PING");
        cache.send("EXEC").expectArray(null, "OK", "PONG").expectPush("invalidate", list("a"));
    }

    @Test
    void noLoopHidesOwnWritesButNotExpiry() {
        Client cache = track("NOLOOP").run("GET a", "SET a 1 PX 10");
        cache.send("GET a").expect("1");
        clock.advanceMillis(1_000);
        client.send("GET a").expectNull();
        cache.expectPush("invalidate", list("a"));
    }

    @Test
    void cachingAppliesToTheNextCommandOrTransaction() {
        Client in = track("OPTIN");
        Client out = track("OPTOUT");
        in.run("GET a", "CLIENT CACHING YES", "MULTI", "GET b", "GET c", "EXEC", "GET d");
        out.run("GET a", "CLIENT CACHING NO", "MULTI", "GET b", "GET c", "EXEC", "GET d");
        client.run("MSET a 1 b 2 c 3 d 4");
        expectNoMore(in.expectPush("invalidate", list("b")).expectPush("invalidate", list("c")));
        expectNoMore(out.expectPush("invalidate", list("a")).expectPush("invalidate", list("d")));
    }

    @Test
    void aBroadcastGathersTheKeysOfEachPrefix() {
        Client cache = track("BCAST PREFIX user: PREFIX x");
        client.run("MSET user:2 a other b user:1 c x d use e");
        expectNoMore(
                cache.expectPush("invalidate", list("user:1", "user:2"))
                        .expectPush("invalidate", list("x")));
        cache.send("CLIENT TRACKING ON BCAST PREFIX us")
                .expectError(
                        "ERR Prefix 'us' overlaps with an existing prefix 'user:'. Prefixes for a single client must not overlap.");
        cache.run("CLIENT TRACKING OFF");
        assertThat(server.getInfoField("tracking_total_prefixes")).isEqualTo("0");
    }

    @Test
    void invalidationsCanBeRedirectedUntilTheirReceiverDisconnects() {
        Client receiver = server.connect();
        long id = receiver.call("CLIENT ID").asLong();
        receiver.run("SUBSCRIBE __redis__:invalidate");
        Client cache = track("REDIRECT " + id).run("MGET a b");
        cache.send("CLIENT GETREDIR").expect(id);
        client.run("SET a 1");
        receiver.expectPush("message", "__redis__:invalidate", list("a"));
        client.run("CLIENT KILL ID " + id, "SET b 1");
        cache.expectPush("tracking-redir-broken", id);
        cache.send("CLIENT TRACKINGINFO")
                .expectMap(
                        "flags", list("on", "broken_redirect"), "redirect", id, "prefixes", list());
    }

    @Test
    void flushingOrSwappingInvalidatesEverything() {
        Client cache = track("");
        for (String command : List.of("FLUSHDB", "FLUSHALL", "SWAPDB 0 1")) {
            client.run(command);
            cache.expectPush("invalidate", null);
        }
    }

    @Test
    void aFullTableEvictsItsOldestKeys() {
        client.run("CONFIG SET tracking-table-max-keys 2");
        Client cache = track("").run("MGET a b c").expectPush("invalidate", list("a"));
        client.run("CONFIG SET tracking-table-max-keys 1");
        expectNoMore(cache.expectPush("invalidate", list("b")));
    }

    @Test
    void theTableIsFreedWithItsLastClient() {
        track("").run("GET a").close();
        server.awaitInfo("tracking_clients", 0);
        assertThat(server.getInfoField("tracking_total_keys")).isEqualTo("0");
    }

    @Test
    void broadcastsOmitKeysThatTheUserMayNotRead() {
        client.run("ACL SETUSER ann on nopass +@all ~a:* %W~b:* (%R~c:*)");
        Client cache = track("BCAST").run("AUTH ann x");
        client.run("SET secret 1", "MSET a:1 1 b:1 1 c:1 1 d:1 1");
        expectNoMore(cache.expectPush("invalidate", list("a:1", "c:1")));
    }

    @Test
    void pendingBroadcastsUseThePermissionsAtTheTimeOfTheWrite() {
        client.run("ACL SETUSER ann on nopass +@all ~a:*", "ACL SETUSER bob on nopass +@all ~b:*");
        Client cache = track("BCAST").run("AUTH ann x");
        client.run(
                "MULTI", "MSET a:1 1 b:1 1", "ACL SETUSER ann resetkeys ~c:*", "SET a:2 1", "EXEC");
        expectNoMore(cache.expectPush("invalidate", list("a:1")));

        cache.run("MULTI", "SET c:1 1", "AUTH bob x", "EXEC");
        expectNoMore(cache.expectPush("invalidate", list("c:1")));
    }

    @Test
    void formerReadersOfAnUnchangedKeyDoNotAccumulate() {
        Client cache = track("").run("GET a");
        for (int i = 0; i < 50; i++) {
            track("").run("GET a", "CLIENT TRACKING OFF").close();
        }
        assertThat(Integer.parseInt(server.getInfoField("tracking_total_items")))
                .isLessThanOrEqualTo(5);
        client.run("SET a 1");
        cache.expectPush("invalidate", list("a"));
        assertThat(server.getInfoField("tracking_total_items")).isEqualTo("0");
    }
}
