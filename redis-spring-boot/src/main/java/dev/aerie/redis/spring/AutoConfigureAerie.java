package dev.aerie.redis.spring;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.server.AerieServer;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Starts an {@link AerieServer} for a test's application context, and connects Spring Data Redis to
 * it in place of the configured server, cluster or sentinels. The server is a bean, and stops with
 * the context. Classes whose annotations are equal share both through Spring's context cache.
 *
 * {@snippet :
 * @SpringBootTest
 * @AutoConfigureAerie
 * class SessionsTest {
 *     @Autowired StringRedisTemplate redis;
 *     @Autowired AerieServer server;
 * }
 * }
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface AutoConfigureAerie {
    /** Lines of a configuration file, such as {@code "maxmemory 64mb"}. */
    String[] settings() default {};

    /** Command modules, each with a constructor that takes no arguments. */
    Class<? extends CommandModule>[] modules() default {};

    /** Whether only {@link AerieServer#advanceClock} moves the server's clock. */
    boolean manualClock() default false;

    /**
     * Whether each test starts without keys, faults and scripts, and with the settings, users and
     * functions that the server had before the first test.
     */
    boolean resetBeforeEach() default true;
}
