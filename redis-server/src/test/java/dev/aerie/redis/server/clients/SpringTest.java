package dev.aerie.redis.server.clients;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.cache.RedisCacheWriter.RedisCacheWriterConfigurer;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.SessionCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.AbstractSessionEvent;
import org.springframework.session.events.SessionCreatedEvent;
import org.springframework.session.events.SessionDeletedEvent;
import org.springframework.session.events.SessionExpiredEvent;

/** Spring Data Redis and Spring Session, which turns on the keyspace events that it needs. */
@Tag("peers")
class SpringTest {
    private static final ManualClock clock = new ManualClock();
    private static TestServer server;
    private static AnnotationConfigApplicationContext context;
    private static LettuceConnectionFactory connections;
    private static StringRedisTemplate redis;

    @Configuration(proxyBeanMethods = false)
    @EnableRedisIndexedHttpSession(maxInactiveIntervalInSeconds = 1_800, cleanupCron = "-")
    static class Application {
        final BlockingQueue<AbstractSessionEvent> events = new LinkedBlockingQueue<>();

        @EventListener
        void hear(AbstractSessionEvent event) {
            events.add(event);
        }
    }

    @BeforeAll
    static void start() {
        server = TestServer.start(clock);
        connections = new LettuceConnectionFactory("127.0.0.1", server.port());
        context = new AnnotationConfigApplicationContext();
        context.registerBean(LettuceConnectionFactory.class, () -> connections);
        context.register(Application.class);
        context.refresh();
        redis = new StringRedisTemplate(connections);
    }

    @AfterAll
    static void stop() {
        context.close();
        server.close();
    }

    @Test
    void anIdleSessionExpiresWithAnEventThatHasItsData() throws InterruptedException {
        String id = logIn(sessions(), "idle");
        assertThat(next(SessionCreatedEvent.class).getId()).isEqualTo(id);
        assertThat(sessions().findByPrincipalName("idle")).containsOnlyKeys(id);

        clock.advance(Duration.ofMinutes(31));
        assertThat(next(SessionExpiredEvent.class).<List<String>>getAttribute("cart"))
                .containsExactly("book");
        assertThat(sessions().findByPrincipalName("idle")).isEmpty();
    }

    @Test
    void aSessionGetsANewIdAndIsDeleted() throws InterruptedException {
        String first = logIn(sessions(), "leaving");
        next(SessionCreatedEvent.class);
        var session = sessions().findById(first);
        String second = session.changeSessionId();
        sessions().save(session);
        assertThat(sessions().findById(first)).isNull();
        assertThat(sessions().findByPrincipalName("leaving")).containsOnlyKeys(second);

        sessions().deleteById(second);
        assertThat(next(SessionDeletedEvent.class).getId()).isEqualTo(second);
        assertThat(sessions().findById(second)).isNull();
    }

    private static RedisIndexedSessionRepository sessions() {
        return context.getBean(RedisIndexedSessionRepository.class);
    }

    private static <S extends Session> String logIn(
            FindByIndexNameSessionRepository<S> sessions, String user) {
        S session = sessions.createSession();
        session.setAttribute(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, user);
        session.setAttribute("cart", List.of("book"));
        sessions.save(session);
        return session.getId();
    }

    /** The session of the next event, which must be of this kind. */
    private static Session next(Class<? extends AbstractSessionEvent> kind)
            throws InterruptedException {
        var event =
                context.getBean(Application.class)
                        .events
                        .poll(Connection.TIMEOUT.toSeconds(), SECONDS);
        assertThat(event).isInstanceOf(kind);
        return event.getSession();
    }

    @Test
    void aCacheKeepsAnEntryForItsTime() {
        var forAMinute =
                RedisCacheConfiguration.defaultCacheConfig().entryTtl(Duration.ofMinutes(1));
        Cache cache =
                RedisCacheManager.builder(
                                RedisCacheWriter.create(
                                        connections, RedisCacheWriterConfigurer::immediateWrites))
                        .cacheDefaults(forAMinute)
                        .build()
                        .getCache("prices");
        assertThat(cache.get("book", () -> 10)).isEqualTo(10);
        assertThat(cache.get("book", () -> 11)).isEqualTo(10);
        clock.advance(Duration.ofSeconds(61));
        assertThat(cache.get("book", () -> 12)).isEqualTo(12);
        assertThat(cache.invalidate()).isTrue();
        assertThat(cache.get("book")).isNull();
    }

    @Test
    void aTransactionAPipelineAndAScriptGiveTheirResults() {
        var transaction =
                new SessionCallback<List<Object>>() {
                    @Override
                    public <K, V> List<Object> execute(RedisOperations<K, V> operations) {
                        redis.multi();
                        redis.opsForValue().increment("n", 2);
                        redis.opsForValue().get("n");
                        return redis.exec();
                    }
                };
        assertThat(redis.execute(transaction)).containsExactly(2L, "2");
        RedisCallback<Void> twice =
                connection -> {
                    connection.stringCommands().incr(new byte[] {'n'});
                    connection.stringCommands().incr(new byte[] {'n'});
                    return null;
                };
        assertThat(redis.executePipelined(twice)).containsExactly(3L, 4L);
        var script = RedisScript.of("return redis.call('GET', KEYS[1]) * ARGV[1]", Long.class);
        assertThat(redis.execute(script, List.of("n"), "10")).isEqualTo(40);
    }

    @Test
    void aListenerGetsAStreamsEntries() {
        redis.opsForStream().createGroup("orders", "shop");
        var heard = new CompletableFuture<Map<String, String>>();
        var container = StreamMessageListenerContainer.create(connections);
        container.receiveAutoAck(
                Consumer.from("shop", "till"),
                StreamOffset.create("orders", ReadOffset.lastConsumed()),
                entry -> {
                    container.stop();
                    heard.complete(entry.getValue());
                });
        container.start();
        server.awaitBlockedClients(1);
        redis.opsForStream().add("orders", Map.of("item", "book"));
        assertThat(heard).succeedsWithin(Connection.TIMEOUT).isEqualTo(Map.of("item", "book"));
        assertThat(redis.opsForStream().groups("orders").get(0).consumerCount()).isEqualTo(1);
    }
}
