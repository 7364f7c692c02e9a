package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

/**
 * The order of an unsorted set, and of equal weights under ALPHA, is unspecified in Redis. So text
 * weights are distinct, and the set is an intset, which both servers keep in order.
 */
class SortDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        3* ! RPUSH numbers $number...
                        ! RPUSH words $word...
                        2* ! SADD set {0..30}...
                        2* ! ZADD zset {-3..3} $number
                        ! LTRIM (numbers|words) -25 -1
                        ! DEL $source
                        3* ! SET $weight ({-5..5}|{-5..5}.5|{-5..5}e1|$empty)
                        ! DEL $weight
                        ! SET w_7 (1|1|1|junk|nan|$huge|' 1'|'1 ')
                        2* ! HSET h_{0..30} (f|g) {-9..9}
                        ! MSET t_0 c t_1 a t_2 '' t_3 b ; RPUSH few {0..3} ; SORT few BY t_* ALPHA [DESC] $output
                        8* SORT $source [BY $by] $order $output $store
                        3* SORT $source ALPHA $order $output $store
                        3* SORT_RO $source [BY $by] $order $output
                        SORT_RO $source (ALPHA|STORE out)
                        """)
                .define("source", "numbers|numbers|words|set|zset|out|missing|foreign")
                .define("target", "out|out|out|words|foreign")
                .define(
                        "number",
                        "{0..30}|{0..30}|{0..30}|{-9..9}.{0..9}|(inf|-inf|-0|1e2|$hex|$empty)")
                .define("word", "v{0..30}|V{0..9}|{0..30}|$long|$empty")
                .define("weight", "w_{0..30}")
                .define("by", "w_*|w_*|h_*->f|h_*|w_*->f|nosort|'#'|h_*->|none_*")
                .define("order", "[ASC|DESC] [LIMIT $index $index]")
                .define("output", "[(GET ('#'|w_*|h_*->f|h_*->g|h_*|h_*->|*|plain|w_**))...]")
                .define("store", "[STORE $target]")
                .define("empty", "''")
                .define("hex", "0x10")
                .define("huge", "1e999")
                // Older versions reject hexadecimal weights, and accept empty and overflowing ones.
                // STORE can produce empty elements, so there its result is never sorted.
                .before(
                        "8.8",
                        older ->
                                older.define("store", "")
                                        .define("empty", "0")
                                        .define("hex", "16")
                                        .define("huge", "1e99")
                                        .addAll(
                                                "5* ! SORT $source (|BY $by|ALPHA) $order $output STORE stored"))
                .alsoWith("list-max-listpack-size 3", "zset-max-listpack-entries 0");
    }
}
