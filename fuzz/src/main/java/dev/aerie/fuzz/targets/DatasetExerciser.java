package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;
import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs commands on the values that a server has loaded, since accepted corruption shows only when a
 * value is used.
 */
final class DatasetExerciser {
    private static final int MAX_KEYS = 8;
    private static final long MAX_STORED_BYTES = 32 << 20;
    private static final long MAX_READ_OFFSETS = 10_000;
    private static final String COPY = "\0copy";
    private static final String MAX_ARRAY_INDEX = Long.toUnsignedString(ArrayValue.MAX_INDEX);
    private static final String OTHER = "\0other";

    private final InMemoryServer server;
    private final Bytes key;

    private DatasetExerciser(InMemoryServer server, Bytes key) {
        this.server = server;
        this.key = key;
    }

    /** Reads, copies, changes and deletes the keys of database 0. */
    static void exercise(InMemoryServer server) {
        server.call("DEL", COPY, OTHER);
        for (Result key : server.call("KEYS", "*").asList().stream().limit(MAX_KEYS).toList()) {
            new DatasetExerciser(server, key.asBytes()).run();
        }
    }

    /** Empties the server, which must then hold no memory. */
    static void checkForLeaks(InMemoryServer server) {
        Store store = server.getService(Store.class);
        check(store.touchedBytes() < MAX_STORED_BYTES, "The store has grown out of proportion");
        for (int database = 0; database < store.databaseCount(); database++) {
            store.flush(database);
        }
        do {
            server.runUntilIdle();
        } while (store.hasLazyFreeWork());
        checkEqual(0L, store.liveBlocks(), "Blocks have leaked");
        checkEqual(0L, store.usedBytes(), "Bytes have leaked");
    }

    private void run() {
        String type = server.call("TYPE", key).asText();
        Object content = readContent(key, type);
        Result payload = server.call("DUMP", key);
        if (payload.isNil()) {
            return; // reading has expired the last field or member
        }
        server.call("RESTORE", COPY, 0, payload.asBytes());
        checkEqual(content, readContent(COPY, type), "DUMP and RESTORE change the value");
        server.call("COPY", key, COPY, "REPLACE");
        checkEqual(content, readContent(COPY, type), "COPY changes the value");
        server.call("MEMORY", "USAGE", key, "SAMPLES", 0);
        server.call("PTTL", key);
        server.tryCall("OBJECT", "IDLETIME", key);

        change(type);
        if (server.call("DUMP", key) instanceof Result.Bulk(Bytes changed)) {
            server.call("RESTORE", COPY, 0, changed, "REPLACE");
            checkEqual(
                    readContent(key, type),
                    readContent(COPY, type),
                    "A changed value does not survive");
        }
        server.call("DEL", key, COPY, OTHER);
    }

    private Object readContent(Object name, String type) {
        return switch (type) {
            case "string" -> server.call("GET", name);
            case "fuzz-list", "text" -> server.call("DUMP", name);
            case "list" -> checkCount(server.call("LRANGE", name, 0, -1).asList(), "LLEN", name);
            case "set" -> readSet(name);
            case "zset" -> readSortedSet(name);
            case "hash" -> readHash(name);
            case "array" -> readArray(name);
            case "bitmap" -> readBitmap(name);
            default -> readStream(name);
        };
    }

    private <T> List<T> checkCount(List<T> items, String command, Object name) {
        checkEqual((long) items.size(), server.call(command, name).asLong(), command + " is wrong");
        return items;
    }

    private static List<Bytes> sorted(Result items) {
        return items.asList().stream().map(Result::asBytes).sorted().toList();
    }

    private Object readSet(Object name) {
        server.call("SRANDMEMBER", name, 1); // deletes the expired members, which SCARD counts
        return checkCount(sorted(server.call("SMEMBERS", name)), "SCARD", name).stream()
                .map(member ->
                        List.of(member, server.call("SPEXPIRETIME", name, "MEMBERS", 1, member)))
                .toList();
    }

    private Object readSortedSet(Object name) {
        List<Result> members =
                checkCount(server.call("ZRANGE", name, 0, -1).asList(), "ZCARD", name);
        for (int rank = 0; rank < members.size(); rank++) {
            checkEqual(
                    new Result.Int(rank),
                    server.call("ZRANK", name, members.get(rank).asBytes()),
                    "ZRANK is wrong");
        }
        // A packed set has no negative zero.
        return server.call("ZRANGE", name, 0, -1, "WITHSCORES").asList().stream()
                .map(item -> item.asText().equals("-0") ? "0" : item.asText())
                .toList();
    }

    private Object readHash(Object name) {
        List<Object> fields = new ArrayList<>();
        for (Bytes field : sorted(server.call("HKEYS", name))) {
            fields.add(
                    List.of(
                            field,
                            server.call("HGET", name, field),
                            server.call("HPEXPIRETIME", name, "FIELDS", 1, field)));
        }
        return fields;
    }

    private Object readBitmap(Object name) {
        List<Result> offsets =
                server.call("BITRANGEINTARRAY", name, 0, -1, "BIT", "LIMIT", MAX_READ_OFFSETS)
                        .asList();
        long count = server.call("BITCOUNT", name).asLong();
        checkEqual(Math.min(count, MAX_READ_OFFSETS), (long) offsets.size(), "BITCOUNT is wrong");
        return List.of(
                offsets, count, server.call("BITPOS", name, 0), server.call("BITPOS", name, 1, -9));
    }

    private Object readArray(Object name) {
        List<Result> pairs =
                checkCount(
                        server.call("ARSCAN", name, 0, MAX_ARRAY_INDEX).asList(), "ARCOUNT", name);
        checkEqual(
                pairs.reversed(),
                server.call("ARSCAN", name, MAX_ARRAY_INDEX, 0).asList(),
                "A descending ARSCAN is wrong");
        return List.of(pairs, server.call("ARLEN", name), server.call("ARNEXT", name));
    }

    private Object readStream(Object name) {
        List<Result> entries =
                checkCount(server.call("XRANGE", name, "-", "+").asList(), "XLEN", name);
        checkEqual(
                entries.reversed(),
                server.call("XREVRANGE", name, "+", "-").asList(),
                "XREVRANGE is wrong");
        for (Result entry : entries) {
            Bytes id = entry.asList().getFirst().asBytes();
            for (String command : List.of("XRANGE", "XREVRANGE")) {
                checkEqual(
                        List.of(entry),
                        server.call(command, name, id, id).asList(),
                        "An entry is not found");
            }
        }
        server.call("XINFO", "GROUPS", name);
        List<Result> info = server.call("XINFO", "STREAM", name, "FULL", "COUNT", 0).asList();
        int afterNodeCounts = 6;
        return info.subList(afterNodeCounts, info.size());
    }

    private void change(String type) {
        switch (type) {
            case "string" -> {
                server.tryCall("INCRBYFLOAT", key, 1.5);
                server.tryCall("APPEND", key, "more");
            }
            case "list" -> changeList();
            case "set" -> changeSet();
            case "zset" -> changeSortedSet();
            case "hash" -> changeHash();
            case "array" -> changeArray();
            case "bitmap" -> changeBitmap();
            case "fuzz-list", "text" -> {} // these types have no commands
            default -> changeStream();
        }
    }

    private void changeList() {
        Bytes last = server.call("LINDEX", key, -1).asBytes();
        check(
                server.call("LINSERT", key, "BEFORE", last, "new").asLong() > 0,
                "An element is lost");
        server.call("LSET", key, 0, "x".repeat(100));
        server.call("LMOVE", key, key, "RIGHT", "LEFT");
        check(server.call("LREM", key, -1, last).asLong() == 1, "An element is lost");
        server.call("LTRIM", key, 1, -1);
    }

    private void changeSet() {
        for (Bytes member : sorted(server.call("SMEMBERS", key))) {
            server.call("SPEXPIRE", key, 100, "GT", "MEMBERS", 1, member);
            check(server.call("SMOVE", key, OTHER, member).asLong() == 1, "A member is lost");
        }
        check(server.call("EXISTS", key).asLong() == 0, "A member is left");
        server.call("SADD", COPY, 70_000, "new");
        server.call("SINTERSTORE", key, COPY, OTHER);
    }

    private void changeSortedSet() {
        server.tryCall(
                "ZINCRBY", key, 1, server.call("ZRANGE", key, 0, 0).asList().getFirst().asBytes());
        server.call("ZADD", key, 0, "new", 2, "x".repeat(100));
        server.call("ZUNIONSTORE", OTHER, 2, key, COPY);
        server.call("GEOPOS", key, "new");
        server.call("GEOSEARCH", key, "FROMLONLAT", 0, 0, "BYRADIUS", 20_000, "km");
        server.call("ZREMRANGEBYSCORE", key, 0, 2);
        server.call("ZPOPMAX", key);
    }

    private void changeHash() {
        for (Bytes field : sorted(server.call("HKEYS", key))) {
            server.tryCall("HINCRBY", key, field, 1);
            server.call("HPERSIST", key, "FIELDS", 1, field);
            server.call("HPEXPIRE", key, 100, "FIELDS", 1, field);
            check(server.call("HDEL", COPY, field).asLong() == 1, "A field is lost");
        }
        server.call("HSET", key, "new", "x".repeat(100));
    }

    private void changeBitmap() {
        server.call("BITOP", "XOR", OTHER, key, COPY);
        checkEqual(0L, server.call("BITCOUNT", OTHER).asLong(), "A copy has other bits");
        server.call("BITFIELD", key, "INCRBY", "i64", 65_500, -77, "SET", "u8", 0, 5);
        server.call("BITOP", "ONE", key, key, COPY);
    }

    private void changeArray() {
        for (String operation : List.of("SUM", "MIN", "XOR")) {
            server.call("AROP", key, 0, MAX_ARRAY_INDEX, operation);
        }
        server.call("ARLASTITEMS", key, 20);
        server.tryCall("ARINSERT", key, 1.5, "x".repeat(100));
        server.call("ARDELRANGE", key, 2, 5_000);
        server.call("ARRING", key, 4, "new");
    }

    private void changeStream() {
        server.tryCall("XADD", key, "*", "a", "b");
        server.tryCall("XADD", key, "IDMP", "p", "i", "*", "a", "b");
        for (Result each : server.call("XINFO", "GROUPS", key).asList()) {
            Bytes group = each.asList().get(1).asBytes();
            server.call("XINFO", "CONSUMERS", key, group);
            server.call("XPENDING", key, group);
            server.call("XPENDING", key, group, "IDLE", 1, "-", "+", 10);
            server.call("XREADGROUP", "GROUP", group, "ann", "COUNT", 2, "STREAMS", key, ">");
            server.call("XREADGROUP", "GROUP", group, "ann", "STREAMS", key, 0);
            server.call("XNACK", key, group, "SILENT", "IDS", 1, "1-1");
            server.call("XREADGROUP", "GROUP", group, "ann", "CLAIM", 0, "STREAMS", key, ">");
            server.call("XAUTOCLAIM", key, group, "bob", 0, 0, "COUNT", 2);
            server.call("XGROUP", "DELCONSUMER", key, group, "ann");
        }
        for (Result entry : server.call("XREVRANGE", key, "+", "-", "COUNT", 2).asList()) {
            check(
                    server.call("XDEL", key, entry.asList().getFirst().asBytes()).asLong() == 1,
                    "An entry is lost");
        }
        server.call("XTRIM", key, "MAXLEN", 1);
    }
}
