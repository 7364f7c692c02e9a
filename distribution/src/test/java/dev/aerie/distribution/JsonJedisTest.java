package dev.aerie.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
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
import redis.clients.jedis.json.JsonSetParams;
import redis.clients.jedis.json.Path2;

@ParameterizedClass
@EnumSource(names = {"RESP2", "RESP3"})
class JsonJedisTest extends ServerTest {
    private static final Path2 TAGS = Path2.of("$.tags");

    @Parameter RedisProtocol protocol;

    @AutoClose private RedisClient jedis;

    @BeforeEach
    void storeDocument() {
        jedis =
                RedisClient.builder()
                        .hostAndPort("127.0.0.1", server.port())
                        .clientConfig(DefaultJedisClientConfig.builder().protocol(protocol).build())
                        .build();
        jedis.jsonSet("user", "{\"name\":\"Zoë\",\"visits\":1,\"active\":true,\"tags\":[\"a\"]}");
    }

    @Test
    void valuesAreRead() {
        assertThat(jedis.jsonGet("user"))
                .isEqualTo(
                        Map.of("name", "Zoë", "visits", 1.0, "active", true, "tags", List.of("a")));
        assertThat(jedis.jsonGet("user", Path2.of("$.tags[?(@ == 'a')]"))).hasToString("[\"a\"]");
        assertThat(jedis.jsonMGet(TAGS, "user", "missing")).hasToString("[[[\"a\"]], null]");
        assertThat(jedis.jsonType("user", Path2.of("$.*")))
                .containsExactly(String.class, int.class, boolean.class, List.class);
        assertThat(jedis.jsonObjKeys("user", Path2.ROOT_PATH))
                .containsExactly(List.of("name", "visits", "active", "tags"));
        assertThat(jedis.jsonStrLen("user", Path2.of("$.name"))).containsExactly(4L);
    }

    @Test
    void valuesAreChanged() {
        assertThat(jedis.jsonSet("user", TAGS, "[]", JsonSetParams.jsonSetParams().nx())).isNull();
        assertThat(jedis.jsonNumIncrBy("user", Path2.of("$.visits"), 1.5)).hasToString("[2.5]");
        assertThat(jedis.jsonToggle("user", Path2.of("$.active"))).containsExactly(false);
        assertThat(jedis.jsonArrAppendWithEscape("user", TAGS, "b", "c")).containsExactly(3L);
        assertThat(jedis.jsonArrPop("user", TAGS, 0)).containsExactly("a");
        assertThat(jedis.jsonArrTrim("user", TAGS, 1, 1)).containsExactly(1L);
        assertThat(jedis.jsonMerge("user", Path2.ROOT_PATH, "{\"name\":null}")).isEqualTo("OK");
        assertThat(jedis.jsonClear("user", Path2.of("$.visits"))).isEqualTo(1);

        assertThat(jedis.jsonGet("user"))
                .isEqualTo(Map.of("visits", 0.0, "active", false, "tags", List.of("c")));
        assertThat(jedis.jsonDel("user")).isEqualTo(1);
    }
}
