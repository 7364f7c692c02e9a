package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.ReplyMatcher;
import dev.aerie.redis.testkit.differential.Workload;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/**
 * IDs come from a slowly increasing counter, so that most XADD calls succeed and most lookups hit.
 * No group reads past {@code entries-added}, where Aerie stops counting and Redis does not.
 */
class StreamDifferentialTest extends DataCommandDifferentialTest {
    private static final long TOLERANCE_MILLIS = 30_000;

    /** XINFO's fields for idempotent producers and XNACK, which older peers lack. */
    private static final Pattern NEWER_FIELD = Pattern.compile("(idmp|pids|iids|nacked)-.+");

    @Override
    protected Workload workload() {
        var millis = new AtomicLong(100);
        var entriesAdded = new AtomicLong();
        return Workload.of(
                        """
                        30* XADD $key $new $fields
                        5* XADD $key [NOMKSTREAM] [$trim] $new $fields
                        XADD $key ($id|0-0|0-*|$odd) $fields
                        ! XADD auto [MAXLEN 1] * $fields => kind ; XLEN auto ; DEL auto
                        ! XADD top $huge f v ; XADD top ($huge|18446744073709551615-*) f v ; XINFO STREAM top => info ; DEL top
                        2* XTRIM $key $trim
                        2* ! XADD intact $new f v ; XTRIM intact MINID ['='] $id
                        4* XDEL $key $id...
                        XLEN $key
                        3* XRANGE $key $min $max [COUNT $int]
                        3* XREVRANGE $key $max $min [COUNT $int]
                        2* XSETID $key ($new|$id) [ENTRIESADDED ($added|-1)] [MAXDELETEDID $id]
                        3* XREAD [COUNT $int] STREAMS ($key $after|$key $key $after $after)
                        XREAD (NOACK|GROUP g c|COUNT|BLOCK -1|BLOCK x) STREAMS $key $id
                        4* XGROUP CREATE $key $group ($id|0|'$') [MKSTREAM] [ENTRIESREAD {-2..0}]
                        2* XGROUP SETID $key $group ($id|0|'$'|-|+) [ENTRIESREAD {-2..0}]
                        XGROUP (DESTROY $key $group|DELCONSUMER $key $group $consumer)
                        XGROUP CREATECONSUMER $key $group $consumer
                        10* XREADGROUP GROUP $group $consumer [COUNT {0..4}] [NOACK|COUNT 2|COUNT 3] STREAMS $key $next
                        2* XREADGROUP GROUP $group $consumer STREAMS $key $key $next $next
                        ! MULTI ; XREAD BLOCK 0 STREAMS $key $after ; XREADGROUP GROUP $group c BLOCK 5 STREAMS $key > ; EXEC
                        4* XACK $key $group $id...
                        2* XPENDING $key $group
                        3* XPENDING $key $group [IDLE (0|-1|9000000)] $min $max $int [$consumer] => pending
                        5* XCLAIM $key $group $consumer $idle $id... [IDLE (0|20000000)|TIME 5] [RETRYCOUNT {-1..5}] [FORCE] [JUSTID] [LASTID $id]
                        3* XAUTOCLAIM $key $group $consumer $idle $min [COUNT ({0..4}|$edge)] [JUSTID]
                        3* XINFO STREAM $key [FULL [COUNT $int]] => info
                        6* XINFO GROUPS $key
                        2* XINFO CONSUMERS $key $group => info
                        ! (COPY $key $key REPLACE|TYPE $key|OBJECT ENCODING $key|DEL $key|XLEN $key)
                        """)
                .matcher(
                        "info",
                        (aerie, redis) ->
                                RedisPeer.isAtLeast("8.8")
                                        ? infoRepliesMatch(aerie, redis)
                                        : infoRepliesMatch(
                                                removeNewerFields(aerie), removeNewerFields(redis)))
                .matcher(
                        "claimed",
                        ReplyMatcher.comparingLeaves(
                                (aerie, redis) -> aerie.type() == ':' && areClose(aerie, redis)))
                .matcher("pending", StreamDifferentialTest::pendingRepliesMatch)
                .define("key", "k{0..2}|k{0..2}|k{0..2}|k0|k0|k0|k0|k1|(missing|foreign|k2)")
                .define(
                        "new",
                        random ->
                                millis.addAndGet(random.nextInt(2))
                                        + (random.nextBoolean() ? "-*" : "-" + random.nextInt(3)))
                .define(
                        "recent",
                        random ->
                                millis.get()
                                        - random.nextInt(random.nextBoolean() ? 8 : 60)
                                        + (random.nextBoolean() ? "" : "-" + random.nextInt(2)))
                .define("excluded", random -> "(" + (millis.get() - random.nextInt(30)))
                .define("id", "$recent|$recent|$recent|$recent|$recent|$recent|($recent|0|$odd)")
                .define(
                        "odd",
                        "-|+|1-|-1|1-2-3|1-x|007-01|1--1|'(0'|'(-'|'(+'|'('|18446744073709551616")
                .define(
                        "huge",
                        "18446744073709551615-1844674407370955161{4..5}|18446744073709551614-18446744073709551615|9223372036854775808")
                .define("min", "-|-|$id|$excluded|'(18446744073709551615-18446744073709551615'")
                .define("max", "+|+|+|$id|$excluded|'(0-0'")
                .define("after", "$id|$id|0|'$'|+|>")
                .define("next", ">|>|>|>|>|0|$id|('$'|+|0)")
                .define("fields", "a $value b $value|a $value b $value|($value $value)...")
                .define(
                        "trim",
                        "(MAXLEN ['='|'~'] ({0..150}|$int)|MINID $precision $id) [|LIMIT {-1..20}]")
                .define("added", _ -> Long.toString(entriesAdded.addAndGet(100_000)))
                // Older versions keep a node that exact trimming by id has emptied.
                .before("8.12", older -> older.define("precision", "'~'"))
                .since(
                        "8.12",
                        newer ->
                                newer.define("precision", "['='|'~']")
                                        .addAll(
                                                """
                                                ! XTRIM intact MAXLEN '~' {0..9} [LIMIT {0..9}] (KEEPREF|DELREF)
                                                ! DEL counted ; XADD counted 1 f v ; XADD counted 2 f v ; XGROUP CREATE counted g {0..2} ENTRIESREAD {0..4} ; XDEL counted {1..3} ; XSETID counted 2 ENTRIESADDED {0..3} ; XINFO GROUPS counted
                                                4* XNACK $key $group (SILENT|FAIL|FATAL) [FORCE] IDS #($id) [RETRYCOUNT {-1..5}] [FORCE]
                                                5* XREADGROUP GROUP $group $consumer [COUNT {0..4}|MAXCOUNT {0..6}] CLAIM $idle [NOACK] STREAMS ($key $next|$key $key > >) => claimed
                                                2* XREAD [COUNT {0..4}] [MAXCOUNT {0..9}] [MAXSIZE {0..900}] STREAMS $key $key $after $after
                                                2* XREADGROUP GROUP $group $consumer [MAXCOUNT {0..9}] MAXSIZE {0..500} STREAMS $key $key $next $next
                                                2* XDELEX $key [$policy] IDS #($id) [$policy]
                                                2* XACKDEL $key $group [$policy] IDS #($id)
                                                XTRIM $key $trim (KEEPREF|DELREF)
                                                XADD $key (KEEPREF|DELREF) $trim $new $fields
                                                4* ! XADD acked $new f v ; XGROUP CREATE acked $group 0 ; XREADGROUP GROUP $group c COUNT 2 STREAMS acked > ; XACK acked $group $recent $recent $recent ; XTRIM acked $trim ACKED
                                                ! (XAUTOCLAIM acked $group c 0 0 JUSTID|XGROUP DELCONSUMER acked $group c)
                                                8* ! XADD unique 9000000000000-* f v ; XADD unique [MAXLEN 30] $idempotence * (a {0..3}|b {0..3})...
                                                2* XADD unique NOMKSTREAM $idempotence [IDMPAUTO p0] (*|*|1-1|1-*) f v
                                                2* XIDMPRECORD (unique|unique|missing|foreign) $producer $iid 9000000000000-{0..99}
                                                XCFGSET (unique|$key) [IDMP-DURATION (100|200|0|86401)] [IDMP-MAXSIZE (5|5|100|0|10001)]
                                                2* ! (COPY unique other REPLACE|XLEN unique) ; XINFO STREAM (unique|other) => info
                                                ! (DEL unique|XLEN unique|XLEN unique|XLEN unique) ; XADD unique 9000000000000-* f v
                                                """))
                .define("policy", "KEEPREF|DELREF|ACKED")
                .define("producer", "p{0..2}|p0|p0|p0|p0|''")
                .define("iid", "i{0..9}|i{0..9}|i{0..9}|$value")
                .define("idempotence", "IDMP $producer $iid|IDMPAUTO $producer")
                .define("group", "g{0..1}")
                .define("consumer", "c{0..2}")
                .define("idle", "0|0|0|-1|9000000")
                .alsoWith("stream-node-max-entries 3")
                .alsoWith("stream-node-max-entries 0", "stream-node-max-bytes 200");
    }

    private static Frame removeNewerFields(Frame reply) {
        List<Frame> items =
                reply.items().stream()
                        .gather(Gatherers.windowFixed(2))
                        .filter(pair -> !isNewerField(pair.getFirst()))
                        .flatMap(List::stream)
                        .map(StreamDifferentialTest::removeNewerFields)
                        .toList();
        return new Frame(reply.type(), reply.bytes(), items);
    }

    private static boolean isNewerField(Frame name) {
        return name.type() == '$' && !name.isNull() && NEWER_FIELD.matcher(name.text()).matches();
    }

    private static boolean infoRepliesMatch(Frame aerie, Frame redis) {
        if (aerie.type() != redis.type() || aerie.items().size() != redis.items().size()) {
            return false;
        }
        if (!redis.isAggregate()) {
            return aerie.equals(redis)
                    || (redis.type() == ':'
                            && redis.asLong() > Integer.MAX_VALUE
                            && areClose(aerie, redis));
        }
        return IntStream.range(0, redis.items().size())
                .allMatch(i ->
                        switch (i % 2 == 0
                                        || redis.item(i - 1).type() != '$'
                                        || redis.item(i - 1).isNull()
                                ? ""
                                : redis.item(i - 1).text()) {
                            case "radix-tree-nodes" -> true;
                            case "idle", "inactive" ->
                                    aerie.item(i).asLong() < 0 == redis.item(i).asLong() < 0;
                            default -> infoRepliesMatch(aerie.item(i), redis.item(i));
                        });
    }

    /** Each pending entry is its id, consumer, idle time and delivery count. */
    private static boolean pendingRepliesMatch(Frame aerie, Frame redis) {
        return ReplyMatcher.SHAPE.matches(aerie, redis)
                && IntStream.range(0, redis.items().size())
                        .allMatch(i -> isSameDelivery(aerie.item(i), redis.item(i)));
    }

    private static boolean isSameDelivery(Frame aerie, Frame redis) {
        return IntStream.of(0, 1, 3).allMatch(i -> aerie.item(i).equals(redis.item(i)))
                && areClose(aerie.item(2), redis.item(2));
    }

    private static boolean areClose(Frame aerie, Frame redis) {
        return Math.abs(aerie.asLong() - redis.asLong()) <= TOLERANCE_MILLIS;
    }
}
