package dev.aerie.bench.template;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.formatMember;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.data.CollectionType;
import dev.aerie.bench.data.DataGenerator;
import dev.aerie.bench.data.MemberData;
import dev.aerie.bench.data.StreamGenerators;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * The datasets that a {@link WorkloadTemplate} can reference. The size being measured is the key
 * count or element count of each.
 */
enum Fixture {
    /** String keys, of which each step uses one. */
    KEY(DataGenerator.forStrings(DataGenerator.VALUE_BYTES)),
    /** As {@link #KEY}, with TTLs. */
    EXPIRING(DataGenerator.forStringsWithTtl()),
    /** As {@link #KEY}, with the no-evict flag. */
    NO_EVICT((out, from, to) -> {
        DataGenerator.forStrings(DataGenerator.VALUE_BYTES).render(out, from, to);
        DataGenerator.perItem(
                        (requests, i) -> requests.add("BLESS", "SET", formatKey(i), "NO-EVICT"))
                .render(out, from, to);
    }),
    TEXT(createTextGenerator("text", 0)),
    TEXT2(createTextGenerator("text2", 1)),
    /** A string of one byte per ten elements, for commands with quadratic complexity. */
    SHORT_TEXT(
            DataGenerator.perItem(
                    (out, i) -> out.add("SETRANGE", "short_text", i / 10, generateValue(i, 1)))),
    HASH(CollectionType.HASH.createElementGenerator("hash")),
    /** A hash whose fields have TTLs. */
    HASH_TTL(
            DataGenerator.perItem((out, i) ->
                    out.add("HSET", "hash_ttl", formatMember(i), i)
                            .add("HEXPIRE", "hash_ttl", 86_400 + i, "FIELDS", 1, formatMember(i)))),
    LIST(CollectionType.LIST.createElementGenerator("list")),
    SET(CollectionType.SET.createElementGenerator("set")),
    /** A set whose members have TTLs. */
    SET_TTL(MemberData.createExpiringMembers("set_ttl")),
    /** Shares half of its members with {@link #SET}. */
    SET2(DataGenerator.perItem((out, i) -> out.add("SADD", "set2", formatMember(2 * i)))),
    /** A sorted set in which each member's score is its index. */
    ZSET(DataGenerator.perItem((out, i) -> out.add("ZADD", "zset", i, formatMember(i)))),
    /** Shares half of its members with {@link #ZSET}, in a different score order. */
    ZSET2(
            DataGenerator.perItem(
                    (out, i) -> out.add("ZADD", "zset2", i * 7919L % 10_007, formatMember(2 * i)))),
    /** A sorted set whose scores are all zero. */
    LEX(DataGenerator.perItem((out, i) -> out.add("ZADD", "lex", 0, formatMember(i)))),
    /** An array of integers. */
    ARRAY(DataGenerator.perItem((out, i) -> out.add("ARSET", "array", i, i))),
    STREAM(CollectionType.STREAM.createElementGenerator("stream")),
    /** A stream whose entries are all pending for the consumer "reader" of the group "readers". */
    PENDING(StreamGenerators.forPendingEntries()),
    /** Positions in a 1 by 1 degree area centered on 10.5 E, 45.5 N. */
    GEO(
            DataGenerator.perItem((out, i) -> {
                var random = new SplittableRandom(i);
                out.add(
                        "GEOADD",
                        "geo",
                        random.nextDouble(10, 11),
                        random.nextDouble(45, 46),
                        formatMember(i));
            })),
    HLL(DataGenerator.perItem((out, i) -> out.add("PFADD", "hll", formatMember(i)))),
    HLL2(DataGenerator.perItem((out, i) -> out.add("PFADD", "hll2", formatMember(2 * i)))),
    /** A function that returns 1. */
    FUNCTION((out, _, _) ->
            out.add(
                    "FUNCTION",
                    "LOAD",
                    "REPLACE",
                    "#!lua name=sweep\nredis.register_function{function_name='function', callback=function() return 1 end, flags={'no-writes'}}")),
    /** The SHA-1 digest of a script that returns 1. */
    SCRIPT((out, _, _) -> out.add("SCRIPT", "LOAD", "return 1"));

    @SuppressWarnings("ImmutableEnumChecker") // The generators are stateless.
    private final DataGenerator generator;

    Fixture(DataGenerator generator) {
        this.generator = generator;
    }

    DataGenerator getGenerator() {
        return generator;
    }

    /** Returns the command argument that refers to this fixture's item at {@code index}. */
    String getArgument(int index) {
        return switch (this) {
            case KEY, EXPIRING, NO_EVICT -> formatKey(index);
            case SCRIPT -> "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";
            default -> name().toLowerCase(Locale.ROOT);
        };
    }

    private static DataGenerator createTextGenerator(String key, int variant) {
        return DataGenerator.perItem((out, i) ->
                out.add("APPEND", key, generateValue(i + variant, CollectionType.ELEMENT_BYTES)));
    }
}
