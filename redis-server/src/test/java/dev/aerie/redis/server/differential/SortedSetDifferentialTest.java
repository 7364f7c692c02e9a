package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.ReplyMatcher;
import dev.aerie.redis.testkit.differential.Workload;

/**
 * Lexicographical ranges use a key whose scores are all equal, and LIMIT gets no negative offset,
 * since Redis's two encodings otherwise return different results.
 */
class SortedSetDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        14* ZADD $key ($double $member)...
                        6* ZADD $key [NX|XX] [GT|LT] [CH] ($double $member)...
                        3* ZADD $key (NX|XX|GT|LT|CH|INCR)... $double $member
                        2* ZADD $key [NX|XX|GT|LT] INCR $double $member
                        3* ZINCRBY $key $double $member
                        2* ZREM $key $member...
                        ZCARD $key
                        ZSCORE $key $member
                        ZMSCORE $key $member...
                        3* (ZRANK|ZREVRANK) $key $member [WITHSCORE]
                        2* ZCOUNT $key $bound $bound
                        3* ZRANGE $key $index $index [REV] [WITHSCORES]
                        ZREVRANGE $key $index $index [WITHSCORES]
                        3* ZRANGE $key $bound $bound BYSCORE [REV] [$limit] [WITHSCORES]
                        3* (ZRANGEBYSCORE|ZREVRANGEBYSCORE) $key $bound $bound [WITHSCORES] [$limit]
                        2* (ZRANGE|ZREVRANGE|ZRANGEBYSCORE|ZRANGEBYLEX) $key 0 5 (REV|BYSCORE|BYLEX|WITHSCORES|$limit)...
                        ZRANGESTORE $key $key $index $index [REV]
                        ZRANGESTORE $key $key $bound $bound BYSCORE [REV] [$limit]
                        ZREMRANGEBYRANK $key $index $index
                        ZREMRANGEBYSCORE $key $bound $bound
                        5* ! ZADD names (0 $member)...
                        ! ZLEXCOUNT (names|missing|plain) $name $name
                        2* ! ZRANGE names $name $name BYLEX [REV] [$limit]
                        2* ! (ZRANGEBYLEX|ZREVRANGEBYLEX) names $name $name [$limit]
                        ! ZRANGESTORE $key names $name $name BYLEX [REV] [$limit]
                        ! ZREMRANGEBYLEX names $name $name
                        2* (ZPOPMIN|ZPOPMAX) $key [{-1..3}|$edge]
                        ZMPOP #($key) (MIN|MAX) [COUNT {-1..3}]
                        ! ZADD last 1 m ; (BZPOPMIN|BZPOPMAX) $key... last (0|1.5|-1|junk)
                        ! ZADD last 1 m ; BZMPOP (0|1.5|-1|junk) 2 $key last (MIN|MAX|END) [COUNT {-1..3}]
                        3* SADD plain $member...
                        DEL plain
                        3* (ZUNION|ZINTER) #($input) [$aggregate] [WITHSCORES]
                        2* ZUNION 3 $input $input $input $weights [$aggregate] WITHSCORES
                        2* ZINTER 3 $input $input $input $factors [$aggregate] WITHSCORES
                        ZUNIONSTORE $key 3 $input $input $input [$weights] [$aggregate]
                        ZINTERSTORE $key 3 $input $input $input [$factors] [$aggregate]
                        ZUNIONSTORE $key #($input) [WITHSCORES]
                        2* ZDIFF #($input) [WITHSCORES]
                        ZDIFFSTORE $key #($input) [$aggregate]
                        2* ZINTERCARD #($input) [LIMIT {-1..3}]
                        ZRANDMEMBER $key => shape
                        2* ZRANDMEMBER $key ({-20..20}|9223372036854775807|-9223372036854775808) [WITHSCORES] => shape
                        ! ZSCAN names 0 COUNT 10000 [MATCH $pattern] => scan-pairs
                        ! ZSCAN $key (0|junk) COUNT (10000|0) [NOVALUES] => scan-scores
                        4* ! OBJECT ENCODING $key => encoding
                        ! COPY $key $key REPLACE
                        """)
                .define("member", "m{0..20}|m{0..20}|m{0..200}|{-3..12}|$value")
                .define("input", "$key|$key|$key|plain|names|missing")
                .define("bound", "$number|'({-5..5}'|'({-99..99}.5'|-inf|+inf|'(inf'|'(-inf'|'('")
                .define("name", "-|+|'[m{0..20}'|'(m{0..20}'|'[{0..9}'|'('|'['|'[m'|(''|m|-m)")
                .define("limit", "LIMIT ({0..4}|9223372036854775807) ({-2..5}|$edge)")
                .define("weights", "WEIGHTS $double $double $double")
                // Redis's ZINTER mishandles 0 times infinity, so its weights are neither.
                .define("factors", "WEIGHTS $factor $factor $factor")
                .define("factor", "{1..5}|{-5..-1}|{-99..99}.{1..999}|{1..9}e{-30..30}|1e308")
                .define("number", "$double")
                .define("aggregate", "AGGREGATE (SUM|MIN|MAX)")
                // Older versions reject hexadecimal and padded bounds.
                .before(
                        "8.8",
                        older ->
                                older.define(
                                                "number",
                                                "{-5..5}|{-99..99}.{0..999}|(-0|.5|5.|1e308|5e-324|1d)")
                                        .define("junk", "''|junk|01|+1|nan|'a\\r\\nb'"))
                // On Arm, later versions fuse the multiplication by a weight with the sum.
                .since(
                        "8.8",
                        newer ->
                                newer.define("factor", "1|-1|2|0.5")
                                        .define(
                                                "number",
                                                "$double|$double|$double|(' 1'|'\\t-2'|'1 '|' '|''|' inf'|0x|0x1p9999|-0X.8|'1\\x00a')"))
                .since(
                        "8.12",
                        newer ->
                                newer.define("aggregate", "AGGREGATE (SUM|MIN|MAX|COUNT)")
                                        .addAll(
                                                """
                                                3* ZMOVE $key $key (MIN|MAX) [COUNT $count]
                                                3* ZMOVE $key $key BYSCORE $bound $bound [COUNT $count]
                                                2* ! MULTI ; BZMOVE $key $key (MIN|MAX|END) (0|1.5|1.5|-1|junk) [COUNT $count] ; EXEC
                                                4* ZMOVEMEMBER $key $key [NX|XX] MEMBERS #($member) [||NX|XX|MEMBERS 1 a]
                                                ZMOVEMEMBER $key $key MEMBERS ($int|20) $five $five $five $five
                                                """))
                .define("count", "{1..4}|{1..4}|$int")
                .define("five", "m{0..20} m{0..20} m{0..20} m{0..20} m{0..20}")
                // ZSCAN formats scores like ZSCORE only since 8.12, where it may also repeat a
                // member.
                .matcher(
                        "scan-scores",
                        RedisPeer.isAtLeast("8.12")
                                ? ReplyMatcher.BY_NAME.get("scan-pairs")
                                : ReplyMatcher.SHAPE)
                .alsoWith("zset-max-listpack-entries 0")
                .alsoWith("zset-max-listpack-entries 8", "zset-max-listpack-value 100")
                .alsoWith("zset-max-listpack-value 100");
    }
}
