package dev.aerie.bench.embedded;

import dev.aerie.bench.common.BenchException;
import dev.aerie.redis.server.AerieClient;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.server.ResultType;
import java.io.IOException;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/**
 * An embedded server, with an in-process client and one unpooled Jedis connection. Only this class
 * refers to the server, which the other subcommands run without.
 */
final class EmbeddedClients implements AutoCloseable {
    static final int KEY_COUNT = 10_000;

    private static final String VALUE = "v".repeat(16);

    private final String[] keys =
            IntStream.range(0, KEY_COUNT).mapToObj(i -> "key:" + i).toArray(String[]::new);
    private final AerieServer server = AerieServer.start();
    private final AerieClient inProcess = server.connect();
    private final Jedis jedis = new Jedis(server.uri());

    EmbeddedClients() throws IOException {
        IntStream.range(0, KEY_COUNT).forEach(this::setInProcess);
    }

    void setInProcess(int keyIndex) {
        requireReply("OK", inProcess.call(ResultType.TEXT, "SET", keys[keyIndex], VALUE));
    }

    void getInProcess(int keyIndex) {
        requireReply(VALUE, inProcess.call(ResultType.TEXT, "GET", keys[keyIndex]));
    }

    void setWithJedis(int keyIndex) {
        requireReply("OK", jedis.set(keys[keyIndex], VALUE));
    }

    void getWithJedis(int keyIndex) {
        requireReply(VALUE, jedis.get(keys[keyIndex]));
    }

    private static void requireReply(String expected, String actual) {
        if (!expected.equals(actual)) {
            throw new BenchException("Expected the reply " + expected + ", got " + actual);
        }
    }

    @Override
    public void close() {
        jedis.close();
        server.close();
    }
}
