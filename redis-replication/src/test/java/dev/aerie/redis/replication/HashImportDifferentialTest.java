package dev.aerie.redis.replication;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

/** HIMPORT and the hash commands on template hashes. An older peer gets only the plain commands. */
class HashImportDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        4* HSET $key ($field $value)...
                        2* HDEL $key $field...
                        2* HMGET $key $field...
                        HGETALL $key => pairs
                        HINCRBY $key $field $int
                        HGETDEL $key FIELDS #($field)
                        HSETEX $key [FNX|FXX] [KEEPTTL|PXAT 9000000000000] FIELDS #($field $value)
                        HPEXPIREAT $key 9000000000000 FIELDS #($field)
                        HRANDFIELD $key {-9..9} [WITHVALUES] => shape
                        ! HSCAN $key 0 COUNT 100000 => scan-pairs
                        ! COPY $key $key REPLACE
                        DEL $key
                        """)
                .since(
                        "8.12",
                        newer ->
                                newer.addAll(
                                        """
                                        2* HIMPORT PREPARE $fieldset $field [$field] [$field]
                                        8* HIMPORT SET $key $fieldset $value [$value] [$value]
                                        HIMPORT (DISCARD $fieldset|DISCARD none|DISCARD none|DISCARDALL)
                                        ! HIMPORT PREPARE pair bb c ; HIMPORT SET grown pair $value $value ; OBJECT ENCODING grown ; HSET grown ($field $value)... ; HDEL grown $field... ; HKEYS grown ; OBJECT ENCODING grown
                                        """))
                .define("field", "m{0..5}|m{0..5}|m{0..5}|{0..3}|$value")
                .define("fieldset", "f{0..2}")
                .alsoWith("hash-max-listpack-entries 4", "hash-max-listpack-value 5");
    }
}
