package dev.aerie.redis.server.pubsub;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PubSubTest extends ServerTest {
    @Test
    void numpatCountsDistinctPatternsUntilTheyAreUnsubscribed() {
        Client subscriber = server.connect().run("PSUBSCRIBE a*", "PSUBSCRIBE b*");
        server.connect().run("PSUBSCRIBE a*");
        client.send("PUBSUB NUMPAT").expect(2);
        subscriber.send("PUNSUBSCRIBE b*").expectPush("punsubscribe", "b*", 1);
        client.send("PUBSUB NUMPAT").expect(1).send("PUBLISH bb 1").expect(0);
    }

    @Test
    void aMessageIsEncodedForEachSubscribersProtocol() {
        Client old = server.connect().send("SUBSCRIBE news").expectPush("subscribe", "news", 1);
        Client modern =
                server.connect().resp3().send("SUBSCRIBE news").expectPush("subscribe", "news", 1);
        Client wide = server.connect().send("PSUBSCRIBE n*").expectPush("psubscribe", "n*", 1);
        for (int size : new int[] {0, 1, 4096, 4097, 300_000, 2}) {
            var payload = new byte[size];
            new SplittableRandom(size).nextBytes(payload);
            client.send("PUBLISH news", payload).expect(3);
            old.expectPush("message", "news", payload);
            modern.expectPush("message", "news", payload);
            wide.expectPush("pmessage", "n*", "news", payload);
        }
    }

    @Test
    void shardChannelsAreApartFromTheRest() {
        Client listener = server.connect().run("SUBSCRIBE a", "PSUBSCRIBE *");
        listener.send("SSUBSCRIBE a").expectPush("ssubscribe", "a", 1);
        client.send("SPUBLISH a hello").expect(1);
        listener.expectPush("smessage", "a", "hello");
        client.send("PUBSUB SHARDNUMSUB a b").expectArray("a", 1, "b", 0);
        listener.send("SUNSUBSCRIBE").expectPush("sunsubscribe", "a", 0);
        client.send("PUBSUB SHARDCHANNELS").expectArray();
        client.send("PUBSUB CHANNELS").expectArray("a");
    }

    @Test
    void aSubscriberIsConfinedUntilItsLastSubscriptionEnds() {
        client.send("SUBSCRIBE a b a")
                .expectPush("subscribe", "a", 1)
                .expectPush("subscribe", "b", 2)
                .expectPush("subscribe", "a", 2);
        client.send("GET k").expectErrorStarting("ERR Can't execute 'get'");
        client.send("PING").expectArray("pong", "");
        client.send("UNSUBSCRIBE")
                .expectPush("unsubscribe", "a", 1)
                .expectPush("unsubscribe", "b", 0);
        client.send("UNSUBSCRIBE").expectPush("unsubscribe", null, 0);
        client.send("GET k").expectNull();
    }

    @Test
    void unsubscribingDoesNotAffectOtherSubscribers() {
        List<Client> listeners =
                Stream.generate(() -> server.connect().run("SUBSCRIBE a")).limit(5).toList();
        listeners.get(0).send("RESET").expect("RESET");
        listeners.get(4).run("UNSUBSCRIBE a");
        listeners.get(2).close();
        server.awaitInfo("pubsub_clients", 2);
        client.send("PUBLISH a hello").expect(2);
        listeners.get(1).expectPush("message", "a", "hello").close();
        listeners.get(3).expectPush("message", "a", "hello").close();
        server.awaitInfo("pubsub_channels", 0);
    }

    @Test
    void aMessageToThePublisherFollowsItsCompleteReply() {
        client.resp3().run("SUBSCRIBE a", "MULTI", "PUBLISH a hello", "PING");
        client.send("EXEC").expectArray(1, "PONG").expectPush("message", "a", "hello");
    }

    @Test
    void mutingRepliesSilencesNeitherConfirmationsNorMessages() {
        client.resp3().send("CLIENT REPLY OFF").send("SUBSCRIBE a").expectPush("subscribe", "a", 1);
        client.send("PUBLISH a hello").expectPush("message", "a", "hello");
        client.send("CLIENT REPLY ON").expectOk();
    }

    @Test
    void aSubscriberThatDoesNotReadIsClosedWithoutAffectingOthers() {
        client.run("CONFIG SET client-output-buffer-limit 'pubsub 1mb 0 0'");
        server.connect().run("SUBSCRIBE a");
        Client reader = server.connect().run("SUBSCRIBE a");
        var payload = new byte[200_000];
        Polling.waitUntil(
                "one subscriber is left",
                () -> {
                    long receivers = client.call("PUBLISH a", payload).asLong();
                    reader.expectPush("message", "a", payload);
                    return receivers == 1;
                });
    }

    @Test
    void subscribingIsRejectedAboveMaxmemory() {
        client.run("SETRANGE large 2000000 x", "CONFIG SET maxmemory 1mb");
        for (String command : List.of("SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE")) {
            client.send(command + " news").expectErrorStarting("OOM");
        }
        client.send("UNSUBSCRIBE news").expectPush("unsubscribe", "news", 0);
    }
}
