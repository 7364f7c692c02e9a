package dev.aerie.redis.replication;

import dev.aerie.redis.testkit.Client;
import java.util.List;

/**
 * A kind of data that needs its own RDB type or opcode. In its commands, {@code $k} stands for a
 * key and {@code $t} for a Unix time in milliseconds that is far in the future.
 */
enum DataFeature {
    PLAIN_STREAM(
            11,
            "XADD $k 1-1 f v; XADD $k 2-1 f w; XGROUP CREATE $k g 0; XREADGROUP GROUP g c STREAMS $k >",
            "XRANGE $k - +; XPENDING $k g"),
    HASH_FIELD_TTL(
            12,
            "HSET $k a 1 b 2; HPEXPIREAT $k $t FIELDS 1 a",
            "HMGET $k a b; HPEXPIRETIME $k FIELDS 2 a b"),
    IDEMPOTENT_STREAM(
            13,
            "XADD $k IDMP producer first * f v; XCFGSET $k IDMP-DURATION 86400; XADD $k IDMP producer second * f v; XADD $k IDMPAUTO producer * f w",
            "XADD $k IDMP producer second * f v; XADD $k IDMPAUTO producer * f w; XRANGE $k - +"),
    RELEASED_STREAM_ENTRY(
            14,
            "XADD $k 1-1 f v; XADD $k 2-1 f w; XGROUP CREATE $k g 0; XREADGROUP GROUP g c STREAMS $k >; XNACK $k g FAIL IDS 1 1-1",
            "XPENDING $k g; XPENDING $k g - 1-1 10"),
    ARRAY(
            14,
            "ARSET $k 0 1 2.5 abc a-longer-string; ARSET $k 1000000000 far; ARINSERT $k inserted; ARDEL $k 1",
            "ARGETRANGE $k 0 5; ARGET $k 1000000000; ARCOUNT $k; ARNEXT $k"),
    HASH_TEMPLATE(
            15,
            "HIMPORT PREPARE fields b a c; HIMPORT SET $k fields 1 2 3; HIMPORT SET $k:long fields 1 2 "
                    + "x".repeat(100),
            "HMGET $k a b c; HMGET $k:long a b c"),
    BLESSED_KEY(16, "SET $k v; BLESS SET $k NO-EVICT", "GET $k; BLESS GET $k"),
    COMPRESSED_BITMAP(
            17,
            "CONFIG SET bitmap-default-roaring yes; SETBIT $k 7 1; SETBIT $k 100000 1; BITFIELD $k SET i64 200 -1; SETBIT $k 4000000000 1; CONFIG SET bitmap-default-roaring no",
            "BITCOUNT $k; BITRANGEINTARRAY $k 0 -1; TYPE $k"),
    SET_MEMBER_TTL(
            17,
            "SADD $k a 1; SADDEX $k PXAT $t MEMBERS 1 b; SADD $k:long a "
                    + "x".repeat(100)
                    + "; SPEXPIREAT $k:long $t MEMBERS 1 a",
            "SORT $k ALPHA; SPEXPIRETIME $k MEMBERS 3 a b 1; SCARD $k:long; SPEXPIRETIME $k:long MEMBERS 1 a");

    private final int rdbVersion;
    private final String writes;
    private final String reads;

    DataFeature(int rdbVersion, String writes, String reads) {
        this.rdbVersion = rdbVersion;
        this.writes = writes;
        this.reads = reads;
    }

    /** Returns the lowest RDB version that holds this data. */
    int getRdbVersion() {
        return rdbVersion;
    }

    void write(Client client, String key) {
        expandCommands(writes, key).forEach(client::run);
    }

    /** Returns each command that inspects {@code key}, with its reply. */
    List<String> read(Client client, String key) {
        return expandCommands(reads, key).stream()
                .map(line -> line + " -> " + client.call(line))
                .toList();
    }

    private static List<String> expandCommands(String commands, String key) {
        return List.of(commands.replace("$k", key).replace("$t", "4000000000000").split("; ", -1));
    }
}
