package dev.aerie.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.aerie.redis.testkit.ServerTest;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.bloom.BFInsertParams;
import redis.clients.jedis.bloom.BFReserveParams;
import redis.clients.jedis.bloom.CFInsertParams;
import redis.clients.jedis.bloom.CFReserveParams;
import redis.clients.jedis.bloom.TDigestMergeParams;

@ParameterizedClass
@EnumSource(names = {"RESP2", "RESP3"})
class ProbabilisticJedisTest extends ServerTest {
    @Parameter RedisProtocol protocol;

    @AutoClose private RedisClient jedis;

    @BeforeEach
    void connectJedis() {
        jedis =
                RedisClient.builder()
                        .hostAndPort("127.0.0.1", server.port())
                        .clientConfig(DefaultJedisClientConfig.builder().protocol(protocol).build())
                        .build();
    }

    @Test
    void filtersWork() {
        jedis.bfReserve("bf", 0.001, 2, BFReserveParams.reserveParams().expansion(4));
        assertThat(jedis.bfAdd("bf", "a")).isTrue();
        assertThat(jedis.bfInsert("bf", BFInsertParams.insertParams().noCreate(), "a", "b", "c"))
                .containsExactly(false, true, true);
        for (var chunk = jedis.bfScanDump("bf", 0);
                chunk.getKey() != 0;
                chunk = jedis.bfScanDump("bf", chunk.getKey())) {
            jedis.bfLoadChunk("copy", chunk.getKey(), chunk.getValue());
        }
        assertThat(jedis.bfMExists("copy", "c", "d")).containsExactly(true, false);
        assertThat(jedis.bfCard("copy")).isEqualTo(3);
        assertThat(jedis.bfInfo("copy")).containsEntry("Capacity", 10L);

        jedis.cfReserve(
                "cf",
                100,
                CFReserveParams.reserveParams().bucketSize(4).maxIterations(9).expansion(2));
        assertThat(jedis.cfInsert("cf", CFInsertParams.insertParams().noCreate(), "a", "a"))
                .containsExactly(true, true);
        assertThat(jedis.cfAddNx("cf", "a")).isFalse();
        assertThat(jedis.cfDel("cf", "a")).isTrue();
        assertThat(jedis.cfCount("cf", "a")).isEqualTo(1);
        assertThat(jedis.cfInfo("cf")).containsEntry("Bucket size", 4L);
    }

    @Test
    void sketchesWork() {
        jedis.cmsInitByProb("cms", 0.001, 0.01);
        jedis.cmsInitByDim("sum", 2000, 7);
        assertThat(jedis.cmsIncrBy("cms", "a", 5)).isEqualTo(5);
        jedis.cmsMerge("sum", Map.of("cms", 3L));
        assertThat(jedis.cmsQuery("sum", "a", "b")).containsExactly(15L, 0L);
        assertThat(jedis.cmsInfo("sum")).containsEntry("count", 15L);

        jedis.topkReserve("top", 1, 100, 3, 0.9);
        assertThat(jedis.topkAdd("top", "a")).containsOnlyNulls();
        assertThat(jedis.topkIncrBy("top", "b", 4)).isEqualTo("a");
        assertThat(jedis.topkQuery("top", "a", "b")).containsExactly(false, true);
        assertThat(jedis.topkListWithCount("top")).containsExactly(entry("b", 4L));

        jedis.tdigestCreate("td", 50);
        assertThat(jedis.tdigestMin("td")).isNaN();
        jedis.tdigestAdd("td", 1, 2, 3, 4.5);
        jedis.tdigestMerge(
                TDigestMergeParams.mergeParams().compression(200).override(), "all", "td");
        assertThat(jedis.tdigestQuantile("all", 0, 0.5, 1)).containsExactly(1.0, 3.0, 4.5);
        assertThat(jedis.tdigestByRank("all", 1, 9)).containsExactly(2.0, Double.POSITIVE_INFINITY);
        assertThat(jedis.tdigestRank("all", 3)).containsExactly(2L);
        assertThat(jedis.tdigestInfo("all")).containsEntry("Compression", 200L);
    }
}
