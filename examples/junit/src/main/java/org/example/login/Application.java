package org.example.login;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A Spring Boot application that has no dependency on Aerie. */
@SpringBootApplication
class Application {
    @Bean
    LoginCodes loginCodes(StringRedisTemplate redis) {
        return new LoginCodes(redis);
    }
}
