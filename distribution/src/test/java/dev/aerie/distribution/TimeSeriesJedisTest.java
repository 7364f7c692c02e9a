package dev.aerie.distribution;

import static org.assertj.core.api.Assertions.assertThat;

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
import redis.clients.jedis.timeseries.AggregationType;
import redis.clients.jedis.timeseries.DuplicatePolicy;
import redis.clients.jedis.timeseries.TSAddParams;
import redis.clients.jedis.timeseries.TSCreateParams;
import redis.clients.jedis.timeseries.TSElement;
import redis.clients.jedis.timeseries.TSGetParams;
import redis.clients.jedis.timeseries.TSMGetParams;
import redis.clients.jedis.timeseries.TSMRangeParams;
import redis.clients.jedis.timeseries.TSRangeParams;

@ParameterizedClass
@EnumSource(names = {"RESP2", "RESP3"})
class TimeSeriesJedisTest extends ServerTest {
    @Parameter RedisProtocol protocol;

    @AutoClose private RedisClient jedis;

    @BeforeEach
    @SuppressWarnings("unchecked") // tsMAdd takes generic varargs
    void createSeries() {
        jedis =
                RedisClient.builder()
                        .hostAndPort("127.0.0.1", server.port())
                        .clientConfig(DefaultJedisClientConfig.builder().protocol(protocol).build())
                        .build();
        jedis.tsCreate("raw", TSCreateParams.createParams().retention(1_000).label("room", "hall"));
        jedis.tsCreate("sums");
        jedis.tsCreateRule("raw", "sums", AggregationType.SUM, 10);
        jedis.tsMAdd(
                Map.entry("raw", new TSElement(1, 0.25)), Map.entry("raw", new TSElement(12, 2)));
    }

    @Test
    void samplesAndRulesWork() {
        jedis.tsAdd("raw", 1, 1, TSAddParams.addParams().onDuplicate(DuplicatePolicy.SUM));
        assertThat(jedis.tsIncrBy("raw", 1, 13)).isEqualTo(13);
        assertThat(jedis.tsRange("sums", 0, 99)).containsExactly(new TSElement(0, 1.25));
        assertThat(jedis.tsGet("sums", TSGetParams.getParams().latest()))
                .isEqualTo(new TSElement(10, 5));
        assertThat(
                        jedis.tsRevRange(
                                "raw",
                                TSRangeParams.rangeParams()
                                        .count(1)
                                        .aggregation(AggregationType.AVG, 10)))
                .containsExactly(new TSElement(10, 2.5));
        assertThat(jedis.tsInfo("raw").getRule("sums").getBucketDuration()).isEqualTo(10);
        assertThat(jedis.tsInfoDebug("raw").getChunks()).hasSize(1);
        assertThat(jedis.tsDel("raw", 12, 13)).isEqualTo(2);
    }

    @Test
    void labelQueriesWork() {
        assertThat(jedis.tsQueryIndex("room=hall")).containsExactly("raw");
        assertThat(
                        jedis.tsMGet(TSMGetParams.multiGetParams().withLabels(), "room=hall")
                                .get("raw")
                                .getLabels())
                .isEqualTo(Map.of("room", "hall"));
        assertThat(
                        jedis.tsMRange(
                                        TSMRangeParams.multiRangeParams()
                                                .filter("room=hall")
                                                .groupBy("room", "max"))
                                .get("room=hall")
                                .getValue())
                .containsExactly(new TSElement(1, 0.25), new TSElement(12, 2));
    }
}
