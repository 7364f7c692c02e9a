package org.example.login;

import java.security.SecureRandom;
import java.time.Duration;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Codes that let a user in once, within five minutes. */
public class LoginCodes {
    private final SecureRandom random = new SecureRandom();
    private final StringRedisTemplate redis;

    LoginCodes(StringRedisTemplate redis) {
        this.redis = redis;
    }

    public String issue(String user) {
        String code = "%06d".formatted(random.nextInt(1_000_000));
        redis.opsForValue().set("code:" + user, code, Duration.ofMinutes(5));
        return code;
    }

    public boolean redeem(String user, String code) {
        return code.equals(redis.opsForValue().getAndDelete("code:" + user));
    }
}
