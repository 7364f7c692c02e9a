package dev.aerie.redis.server.memory;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.util.function.IntFunction;

/** Fills a server with data, and reads numeric INFO fields. */
final class MemoryTestSupport {
    private static final int PIPELINE = 100;

    private MemoryTestSupport() {}

    /** Runs the command for each number below the count, and returns how many were rejected. */
    static int runRepeatedly(Client client, int count, IntFunction<String> command) {
        int rejectedCount = 0;
        for (int from = 0; from < count; from += PIPELINE) {
            int to = Math.min(from + PIPELINE, count);
            for (int i = from; i < to; i++) {
                client.send(command.apply(i));
            }
            for (int i = from; i < to; i++) {
                rejectedCount += client.read().isError() ? 1 : 0;
            }
        }
        return rejectedCount;
    }

    /** The command that makes a string of this size without sending it. */
    static String createString(String key, int bytes) {
        return "SETRANGE " + key + " " + (bytes - 1) + " x";
    }

    static long getInfoNumber(TestServer server, String field) {
        return Long.parseLong(server.getInfoField(field));
    }
}
