package dev.aerie.redis.testkit.replication;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads a server's whole dataset with commands, for comparison with another server's. */
public final class DatasetSnapshot {
    private static final int DATABASES = 3;

    private DatasetSnapshot() {}

    public static Map<String, String> read(int port) {
        var contents = new TreeMap<String, String>();
        try (var client = new Client(port)) {
            for (Frame library : client.call("FUNCTION LIST WITHCODE").items()) {
                contents.put(
                        "library " + library.field("library_name"),
                        library.field("library_code").text());
            }
            for (int database = 0; database < DATABASES; database++) {
                client.run("SELECT " + database);
                for (String key : client.call("KEYS *").texts()) {
                    contents.put(
                            database + "/" + key,
                            readValue(client, key) + " until " + client.call("PEXPIRETIME " + key));
                }
            }
        }
        return contents;
    }

    private static Object readValue(Client client, String key) {
        return switch (client.call("TYPE " + key).text()) {
            // A HyperLogLog's header caches its count.
            case "string" -> client.call(key.startsWith("p") ? "PFCOUNT " + key : "GET " + key);
            case "list" -> client.call("LRANGE " + key + " 0 -1");
            case "set" ->
                    client.call("SMEMBERS " + key).items().stream()
                            .map(Frame::toString)
                            .sorted()
                            .toList();
            case "zset" -> client.call("ZRANGE " + key + " 0 -1 WITHSCORES");
            case "hash" ->
                    client.call("HKEYS " + key).texts().stream()
                            .sorted()
                            .map(field ->
                                    field
                                            + client.call("HGET " + key + " " + field)
                                            + client.call(
                                                    "HPEXPIRETIME " + key + " FIELDS 1 " + field))
                            .toList();
            case "stream" ->
                    List.of(
                            client.call("XRANGE " + key + " - +"),
                            client.call("XINFO GROUPS " + key).items().stream()
                                    .map(group -> readGroup(client, key, group))
                                    .toList());
            case String other -> other;
        };
    }

    private static Object readGroup(Client client, String key, Frame group) {
        List<Frame> pending =
                client.call("XPENDING " + key + " " + group.field("name").text() + " - + 100000")
                        .items();
        return List.of(
                group.field("name"),
                group.field("last-delivered-id"),
                pending.stream()
                        .map(entry -> List.of(entry.item(0), entry.item(1), entry.item(3)))
                        .toList());
    }
}
