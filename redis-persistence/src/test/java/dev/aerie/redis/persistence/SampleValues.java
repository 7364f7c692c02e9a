package dev.aerie.redis.persistence;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Values of every type and encoding, and a description of them that is comparable across servers.
 */
final class SampleValues {
    /** Far enough ahead for a real clock and for a manual one. */
    static final long EXPIRATION_MILLIS = 4_000_000_000_000L;

    private static final int LARGE = 6_000;

    private SampleValues() {}

    static void fill(Client client, boolean withFieldDeadlines) {
        client.run(
                "SET empty ''",
                "SET byte -7",
                "SET short 300",
                "SET int 70000",
                "SET long 9000000000",
                "SET padded 007",
                "SET timed text PXAT " + EXPIRATION_MILLIS,
                "RPUSH list 1 -4096 70000 9000000000 text ''",
                "SADD ints 1 70000 -5",
                "SADD set a 1 b",
                "ZADD zset -inf low 1.5 a 1.5 b 3 4 inf high",
                "HSET hash a 1 2 b c ''",
                "PEXPIREAT hash " + EXPIRATION_MILLIS,
                "XADD hollow 1-1 a b",
                "XDEL hollow 1-1",
                "SELECT 3",
                "SET elsewhere 1",
                "SELECT 0");
        var noise = new byte[300_000];
        new SplittableRandom(1).nextBytes(noise);
        client.send("SET noise", noise).expectOk();
        client.send("SET repetitive", "pattern".repeat(50_000)).expectOk();
        client.send("SET compressible", "ab".repeat(40)).expectOk();
        client.send("RPUSH wide", "x".repeat(70), "y".repeat(5_000), "z".repeat(20_000)).expect(3);
        addMany(client, "RPUSH large-list", i -> List.of(i % 2 == 0 ? "" + i : "element-" + i));
        addMany(client, "SADD large-set", i -> List.of("member-" + i));
        addMany(client, "ZADD large-zset", i -> List.of("" + i / 7.0, "member-" + i));
        addMany(client, "HSET large-hash", i -> List.of("field-" + i, "" + i));
        fillStream(client);
        if (withFieldDeadlines) {
            client.run(
                    "HSET fields a 1 b 2 c 3",
                    "HPEXPIREAT fields " + EXPIRATION_MILLIS + " FIELDS 1 b",
                    "HSET persisted a 1",
                    "HPEXPIREAT persisted " + EXPIRATION_MILLIS + " FIELDS 1 a",
                    "HPERSIST persisted FIELDS 1 a",
                    "HPEXPIREAT large-hash "
                            + (EXPIRATION_MILLIS + 1)
                            + " FIELDS 2 field-1 field-4000");
        }
    }

    private static void addMany(Client client, String command, IntFunction<List<String>> item) {
        client.send(
                        command,
                        IntStream.range(0, LARGE).mapToObj(item).flatMap(List::stream).toArray())
                .expect(LARGE);
    }

    private static void fillStream(Client client) {
        for (int i = 1; i <= 350; i++) {
            client.send(
                    "XADD stream "
                            + i / 3
                            + "-"
                            + i
                            + (i % 5 == 0 ? " other a b c" : " field " + i));
        }
        for (int i = 1; i <= 350; i++) {
            client.read();
        }
        client.run(
                "XGROUP CREATE stream group 0",
                "XGROUP CREATE stream idle $",
                "XGROUP CREATECONSUMER stream idle nobody",
                "XREADGROUP GROUP group ann COUNT 100 STREAMS stream >",
                "XREADGROUP GROUP group bob COUNT 50 STREAMS stream >",
                "XCLAIM stream group bob 0 1-4",
                "XACK stream group 1-5",
                "XDEL stream 0-1 40-120");
    }

    /** Copies databases 0 and 3 with DUMP and RESTORE. */
    static void copy(Client from, Client to) {
        for (String select : List.of("SELECT 3", "SELECT 0")) {
            for (String key : from.run(select).call("KEYS *").texts()) {
                long deadline = Math.max(from.call("PEXPIRETIME", key).asLong(), 0);
                byte[] payload = from.call("DUMP", key).bytes().toArray();
                to.run(select)
                        .send("RESTORE", key, deadline, payload, "ABSTTL", "REPLACE")
                        .expectOk();
            }
        }
    }

    /** All that the keys of databases 0 and 3 hold, in a form that does not depend on encodings. */
    static Map<String, String> describe(Client client) {
        Map<String, String> described = new TreeMap<>();
        for (int database : new int[] {3, 0}) {
            client.run("SELECT " + database);
            for (String key : client.call("KEYS *").texts()) {
                described.put(
                        database + "/" + key,
                        client.call("PEXPIRETIME", key) + " " + describeValue(client, key));
            }
        }
        return described;
    }

    private static Object describeValue(Client client, String key) {
        return switch (client.call("TYPE", key).text()) {
            case "string" -> HexFormat.of().formatHex(client.call("GET", key).bytes().toArray());
            case "list" -> client.call("LRANGE", key, 0, -1).texts();
            case "set" -> new TreeSet<>(client.call("SMEMBERS", key).texts());
            case "zset" -> describeSortedSet(client, key);
            case "hash" -> describeHash(client, key);
            default -> describeStream(client, key);
        };
    }

    /** Every server turns a score of -0 into 0 when it loads a small sorted set into a listpack. */
    private static Object describeSortedSet(Client client, String key) {
        return client.call("ZRANGE", key, 0, -1, "WITHSCORES").texts().stream()
                .gather(Gatherers.windowFixed(2))
                .map(pair -> pair.getFirst() + "=" + pair.getLast().replaceAll("^-0$", "0"))
                .toList();
    }

    private static Object describeHash(Client client, String key) {
        Object[] fields = new TreeSet<>(client.call("HKEYS", key).texts()).toArray();
        return List.of(
                List.of(fields),
                client.call("HMGET " + key, fields).texts(),
                client.call("HPEXPIRETIME " + key + " FIELDS " + fields.length, fields).texts());
    }

    /** Counters are clamped as Aerie loads them, since other servers let them overflow. */
    private static Object describeStream(Client client, String key) {
        Frame info = client.call("XINFO STREAM " + key + " FULL COUNT 0");
        long statedAdded = info.field("entries-added").asLong();
        long entriesAdded = statedAdded < 0 ? Long.MAX_VALUE : statedAdded;
        return List.of(
                selectFields(
                        info,
                        "length",
                        "last-generated-id",
                        "max-deleted-entry-id",
                        "recorded-first-entry-id",
                        "entries"),
                entriesAdded,
                info.field("groups").items().stream()
                        .map(group -> describeGroup(group, entriesAdded))
                        .toList());
    }

    private static Object describeGroup(Frame group, long entriesAdded) {
        Frame entriesRead = group.field("entries-read");
        return List.of(
                selectFields(group, "name", "last-delivered-id", "pending", "consumers"),
                entriesRead.isNull() ? -1 : Math.clamp(entriesRead.asLong(), -1, entriesAdded));
    }

    private static List<Frame> selectFields(Frame map, String... names) {
        return Stream.of(names).map(map::field).toList();
    }
}
