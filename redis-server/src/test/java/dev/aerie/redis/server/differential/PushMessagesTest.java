package dev.aerie.redis.server.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.ComparedCommand;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Several clients send commands in random order, and each must receive the same replies and push
 * messages as from Redis.
 */
@Tag("peers")
class PushMessagesTest {
    private static final long SEED = Long.getLong("aerie.seed", 1);
    private static final int ITERATIONS = 1_500;

    /** The number of setup commands that a workload generates before its first template. */
    private static final int SETUP_COMMANDS = 2;

    private static final String MARKER = "end of iteration";
    private static final List<Bytes> PING = List.of(Bytes.of("PING"), Bytes.of(MARKER));

    /** The clients of one server. The last one sends only the listener command. */
    private record ClientGroup(List<Client> clients) implements AutoCloseable {
        static ClientGroup of(int port, int senderCount, String listenerCommand) {
            List<Client> clients =
                    IntStream.rangeClosed(0, senderCount)
                            .mapToObj(i -> i % 2 == 0 ? new Client(port).resp3() : new Client(port))
                            .toList();
            clients.getLast().run(listenerCommand);
            return new ClientGroup(clients);
        }

        /**
         * Returns the replies to the sender, followed by the messages that each client received.
         */
        List<List<Frame>> runAndCollect(int senderIndex, List<ComparedCommand> commands) {
            var request =
                    new ArrayList<>(commands.stream().map(ComparedCommand::arguments).toList());
            request.add(PING); // in the same write, so that a broadcast always comes after it
            clients.get(senderIndex).sendRaw(Connection.encode(request).toLatin1());
            List<Frame> replies = readToMarker(clients.get(senderIndex));
            return Stream.concat(
                            Stream.of(replies),
                            clients.stream()
                                    .map(client -> readToMarker(client.send("PING", MARKER))))
                    .toList();
        }

        private static List<Frame> readToMarker(Client client) {
            return Stream.generate(client::read)
                    .takeWhile(frame -> !frame.toString().contains(MARKER))
                    .toList();
        }

        @Override
        public void close() {
            clients.forEach(Client::close);
        }
    }

    @Test
    void pubSubMessagesMatchRedis() throws IOException {
        // No two patterns match one channel, since the order of their messages is unspecified.
        compareMessages(
                4,
                "PING",
                Workload.of(
                                """
                                2* (SUBSCRIBE|SSUBSCRIBE) $channel...
                                ! PSUBSCRIBE $glob...
                                6* ! (UNSUBSCRIBE|SUNSUBSCRIBE) $channel $channel...
                                3* ! PUNSUBSCRIBE $glob $glob...
                                6* (PUBLISH|SPUBLISH) $channel $value
                                PUBSUB (NUMSUB|SHARDNUMSUB) [$channel...]
                                ! PUBSUB (NUMPAT|CHANNELS a1 [junk]|SHARDCHANNELS b*)
                                PING [$value]
                                ! MULTI ; (PUBLISH $channel $value|SUBSCRIBE $channel) ; GET $key ; EXEC
                                """)
                        .define("channel", "a1|a2|b1|''")
                        .define("glob", "a*|b?"));
    }

    @Test
    void invalidationMessagesMatchRedis() throws IOException {
        compareMessages(
                3,
                "CLIENT TRACKING ON",
                Workload.of(
                        """
                        3* ! CLIENT TRACKING ON [NOLOOP] [OPTIN|OPTOUT|BCAST PREFIX k|OPTIN OPTOUT|PREFIX k|REDIRECT 999]
                        ! CLIENT TRACKING ON BCAST PREFIX k PREFIX k1
                        CLIENT TRACKING OFF
                        2* CLIENT (TRACKINGINFO|GETREDIR)
                        3* CLIENT CACHING (YES|NO) ; (GET $key|CLIENT TRACKINGINFO) ; GET $key
                        ! CLIENT CACHING (YES|NO) ; MULTI ; GET $key ; GET $key ; EXEC
                        6* (GET $key|MGET $key...|EXISTS $key|TYPE $key|GETDEL $key)
                        4* (SET $key $value [NX]|INCR $key|DEL $key|PERSIST $key)
                        """));
    }

    @Test
    void keyspaceEventsMatchRedis() throws IOException {
        compareMessages(
                1,
                "PSUBSCRIBE __keyspace*",
                Workload.of(
                                """
                                2* SET $key {0..9} [NX|XX] [GET] [EX 9000|KEEPTTL]
                                (GET|GETDEL|STRLEN|EXISTS|TYPE|PERSIST|INCR|LLEN|SCARD|HLEN|ZCARD|XLEN) $key
                                (APPEND $key 1|SETRANGE $key 1 2|SETBIT $key 3 1|INCRBYFLOAT $key 1|GETSET $key 1|SETEX $key 9000 1)
                                (GETEX $key (EX 9000|PERSIST|EXAT 1)|MSET $key 1 $key 2|MGET $key...|BITOP OR $key $key $key)
                                4* (DEL|UNLINK) $key...
                                (EXPIRE $key (9000|-1)|RENAMENX $key $key|COPY $key $key|MOVE $key 1|PFADD $key $m)
                                2* (LPUSH|RPUSH|RPUSHX) $key $m...
                                2* ((LPOP|RPOP) $key [2]|LREM $key 0 $m|LTRIM $key 1 -1|LSET $key 0 $m|LINSERT $key AFTER $m $m)
                                (LMOVE $key $key LEFT RIGHT|LMPOP #($key) LEFT|SORT $key ALPHA STORE $key)
                                2* (SADD|SREM) $key $m...
                                (SMOVE $key $key $m|(SUNIONSTORE|SINTERSTORE|SDIFFSTORE) $key $key...)
                                2* (HSET $key $m 1|HSETNX $key $m 1|HINCRBY $key $m 1|HINCRBYFLOAT $key $m 1|HDEL $key $m...)
                                (HEXPIRE $key (9000|0) FIELDS #($m)|HPERSIST $key FIELDS #($m)|HGETDEL $key FIELDS #($m))
                                2* (ZADD $key [XX|INCR] {0..3} $m|ZINCRBY $key 1 $m|ZREM $key $m...|ZPOPMIN $key|ZPOPMAX $key 2)
                                (ZREMRANGEBYSCORE $key 0 2|ZREMRANGEBYRANK $key 0 0|ZRANGESTORE $key $key 0 1)
                                (XADD $key [MAXLEN 1] {1..99}-1 f v|XTRIM $key MAXLEN 0|XGROUP CREATE $key g 0 MKSTREAM|XGROUP DESTROY $key g)
                                (XDEL $key {1..99}-1|XSETID $key 50-1|XREADGROUP GROUP g $m STREAMS $key >|XREAD STREAMS $key 0)
                                (XGROUP (CREATECONSUMER|DELCONSUMER) $key g $m|XGROUP SETID $key g 0|XAUTOCLAIM $key g $m 0 0)
                                (GEOADD $key 1.5 {1..9}.5 $m|GEOSEARCHSTORE $key $key FROMLONLAT 1 1 BYRADIUS 500 km)
                                """)
                        .define("m", "m{1..3}"),
                "notify-keyspace-events KAnm");
    }

    private static void compareMessages(
            int senderCount, String listenerCommand, Workload workload, String... settings)
            throws IOException {
        var random = new SplittableRandom(SEED);
        try (var server = TestServer.start(Clock.SYSTEM, settings);
                var peer = new RedisPeer(List.of(settings));
                var aerie = ClientGroup.of(server.port(), senderCount, listenerCommand);
                var redis = ClientGroup.of(peer.port(), senderCount, listenerCommand)) {
            for (int iteration = 0; iteration < ITERATIONS; iteration++) {
                int senderIndex = random.nextInt(senderCount);
                List<ComparedCommand> commands =
                        workload.generate(random, SETUP_COMMANDS + 1).stream()
                                .skip(SETUP_COMMANDS)
                                .toList();
                assertThat(aerie.runAndCollect(senderIndex, commands))
                        .as(
                                "aerie.seed=%d, iteration %d, client %d: %s",
                                SEED, iteration, senderIndex, commands)
                        .isEqualTo(redis.runAndCollect(senderIndex, commands));
            }
        }
    }
}
