package org.example.login;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.aerie.redis.junit.AerieExtension;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.server.Fault;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.params.SetParams;

@ExtendWith(AerieExtension.class)
class JedisTest {
    @Test
    void aSessionExpires(AerieServer server) {
        try (var redis = RedisClient.create(server.uri())) {
            redis.set("session", "open", SetParams.setParams().ex(1_800));
            server.advanceClock(Duration.ofMinutes(29));
            assertEquals("open", redis.get("session"));
            server.advanceClock(Duration.ofMinutes(2));
            assertNull(redis.get("session"));
        }
    }

    @Test
    void thePoolReplacesALostConnection(AerieServer server) {
        server.inject("INCR", Fault.disconnect().times(1));
        try (var redis = RedisClient.create(server.uri())) {
            assertThrows(JedisConnectionException.class, () -> redis.incr("visits"));
            assertEquals(1, redis.incr("visits"));
        }
    }
}
