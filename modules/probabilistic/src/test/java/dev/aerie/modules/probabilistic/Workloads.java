package dev.aerie.modules.probabilistic;

import dev.aerie.redis.testkit.differential.Workload;

/** Random commands of each type. No command has a keyword that only Redis would accept. */
final class Workloads {
    private Workloads() {}

    static Workload createBloom() {
        return create(
                """
                BF.RESERVE $key (0.1|0.01|0.003|0.5|0.00000{1..9}|0|x) (1|{2..40}|{9000..30000}|0) [NONSCALING] [EXPANSION {-1..4}]
                9* BF.ADD $key $item
                9* BF.MADD $key $item... $item...
                3* BF.INSERT $key [CAPACITY {0..30}] [ERROR 0.0{0..9}] [EXPANSION {0..3}] [NOCREATE] [NONSCALING] ITEMS $item...
                5* BF.EXISTS $key $item
                5* BF.MEXISTS $key $item...
                BF.CARD $key
                BF.INFO $key [CAPACITY|SIZE|FILTERS|ITEMS|EXPANSION|OTHER]
                BF.DEBUG $key
                BF.SCANDUMP $key (1|-1|{2..300})
                BF.LOADCHUNK $key {-2..300} $item
                """);
    }

    static Workload createCuckoo() {
        return create(
                """
                2* CF.RESERVE $key ({0..40}|{0..40}|{3000..40000}) [MAXITERATIONS {0..30}] [BUCKETSIZE ({0..4}|{5..12})] [EXPANSION {-1..3}]
                12* CF.ADD $key $item
                3* CF.ADDNX $key $item
                9* (CF.INSERT|CF.INSERTNX) $key [CAPACITY {2..30}] [NOCREATE] ITEMS $item... $item...
                3* (CF.EXISTS|CF.COUNT) $key $item
                CF.MEXISTS $key $item...
                40* CF.DEL $key $item
                (CF.COMPACT|CF.INFO|CF.DEBUG) $key
                CF.SCANDUMP $key (0|1|-1|9999999)
                """);
    }

    static Workload createCountMin() {
        return create(
                """
                3* CMS.INITBYDIM $key (7|7|3000|0) (3|3|3|0) [CELL_SIZE (1|2|4|8|3)]
                CMS.INITBYPROB $key 0.{0..99} (0.{0..99}|0.00{0..99})
                12* CMS.INCRBY $key ($item ({-3..60}|{0..9}|{0..9}|$int))...
                4* CMS.QUERY $key $item...
                2* CMS.MERGE $key (1 $key [WEIGHTS $int]|2 $key $key [WEIGHTS {-1..3} {0..2}]|{-1..3} $key...)
                CMS.INFO $key
                """);
    }

    /** With a {@code decay} of 1, no reply is random. */
    static Workload createTopK(double decay) {
        return create(
                """
                2* TOPK.RESERVE $key {0..20} ({1..30}|1500) {1..4} %s
                12* TOPK.ADD $key $item...
                6* TOPK.INCRBY $key ($item {0..90})...
                4* (TOPK.QUERY|TOPK.COUNT) $key $item...
                2* TOPK.LIST $key [WITHCOUNT]
                TOPK.INFO $key
                """
                        .formatted(decay));
    }

    /**
     * Redis orders equal means arbitrarily, so no value occurs twice, and no source is merged
     * twice.
     */
    static Workload createTDigest() {
        return create(
                        """
                        3* TDIGEST.CREATE $key [COMPRESSION ({0..5}|{0..60})]
                        40* TDIGEST.ADD $key $sample... $sample... $sample... $sample...
                        TDIGEST.ADD $key 1 (inf|nan|x)
                        TDIGEST.MERGE merged (1 k0|2 k1 k2|3 k2 k3 k4|2 k0 foreign) [COMPRESSION {0..30}] OVERRIDE ; TDIGEST.INFO merged
                        2* (TDIGEST.MIN|TDIGEST.MAX|TDIGEST.INFO) $key
                        TDIGEST.QUANTILE ($key|merged) (0|1|0.{0..999}|0.{0..999})...
                        (TDIGEST.CDF|TDIGEST.RANK|TDIGEST.REVRANK) ($key|merged) ($sample|inf|-inf)...
                        TDIGEST.ADD $key $sample ; (TDIGEST.CDF|TDIGEST.RANK|TDIGEST.REVRANK) $=key $=sample
                        (TDIGEST.BYRANK|TDIGEST.BYREVRANK) $key ({0..5}|{0..400})...
                        TDIGEST.TRIMMED_MEAN $key (0|0.{0..99}) (1|0.{0..99})
                        """)
                .define("sample", "{-999..999}.{0..999999999}");
    }

    private static Workload create(String templates) {
        return Workload.of(
                        (templates + "DEL k{0..9}\n").replaceAll("(?m)^(\\d+\\* )?(?=.)", "$1! "))
                .define("item", "i{0..40}|i{0..40}|item:{0..999999}|$long|''");
    }
}
