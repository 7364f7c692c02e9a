package dev.aerie.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.params.VAddParams;
import redis.clients.jedis.params.VSimParams;

@ParameterizedClass
@EnumSource(names = {"RESP2", "RESP3"})
class VectorSetJedisTest extends ServerTest {
    private static final float[] EAST = {2, 0};

    @Parameter RedisProtocol protocol;

    @AutoClose private RedisClient jedis;

    @BeforeEach
    void addElements() {
        jedis =
                RedisClient.builder()
                        .hostAndPort("127.0.0.1", server.port())
                        .clientConfig(DefaultJedisClientConfig.builder().protocol(protocol).build())
                        .build();
        assertThat(jedis.vadd("points", EAST, "east", new VAddParams().setAttr("{\"x\":1}")))
                .isTrue();
        assertThat(jedis.vadd("points", new float[] {0, 3}, "north", new VAddParams().cas().ef(50)))
                .isTrue();
    }

    @Test
    void similarElementsAreFound() {
        assertThat(jedis.vsim("points", EAST)).containsExactly("east", "north");
        assertThat(jedis.vsimByElementWithScores("points", "north", new VSimParams().truth()))
                .containsOnly(entry("north", 1.0), entry("east", 0.5));
        var matches =
                jedis.vsimWithScoresAndAttribs("points", EAST, new VSimParams().filter(".x == 1"));
        assertThat(matches).containsOnlyKeys("east");
        assertThat(matches.values()).allMatch(match -> match.getAttributes().equals("{\"x\":1}"));
    }

    @Test
    void elementsAreReadAndChanged() {
        assertThat(jedis.vemb("points", "north")).containsExactly(0.0, 3.0);
        assertThat(jedis.vembRaw("points", "east").getRawData()).containsExactly(127, 0);
        assertThat(jedis.vlinksWithScores("points", "east").getLast())
                .containsOnly(entry("north", 0.5));
        assertThat(jedis.vsetattr("points", "north", "{}")).isTrue();
        assertThat(jedis.vgetattr("points", "north")).isEqualTo("{}");
        assertThat(jedis.vinfo("points").getAttributesCount()).isEqualTo(2);
        assertThat(jedis.vrem("points", "east")).isTrue();
        assertThat(jedis.vismember("points", "east")).isFalse();
        assertThat(jedis.vrandmember("points", 5)).containsExactly("north");
        assertThat(jedis.vcard("points")).isOne();
        assertThat(jedis.vdim("points")).isEqualTo(2);
    }
}
