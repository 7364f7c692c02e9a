package dev.aerie.modules.timeseries;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Condenses replies into text that a test can state in one line. */
final class Replies {
    private Replies() {}

    /** Returns a reply such as {@code [[10 1.5] [20 NaN]]}. */
    static String call(Client client, String command) {
        return format(client.call(command));
    }

    static String format(Frame reply) {
        if (reply.isAggregate()) {
            return reply.items().stream()
                    .map(Replies::format)
                    .collect(Collectors.joining(" ", "[", "]"));
        }
        return reply.isNull() ? "nil" : reply.text();
    }

    static String getInfo(Client client, String key, String field) {
        return format(client.call("TS.INFO " + key + " DEBUG").field(field));
    }

    /** Adds samples, each as {@code timestamp value}. */
    static void addSamples(Client client, String key, String... samples) {
        Stream.of(samples).forEach(sample -> client.run("TS.ADD " + key + " " + sample));
    }
}
