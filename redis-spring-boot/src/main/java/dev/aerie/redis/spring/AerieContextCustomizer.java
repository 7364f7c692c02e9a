package dev.aerie.redis.spring;

import dev.aerie.redis.junit.internal.ServerBaseline;
import dev.aerie.redis.server.AerieServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.MergedContextConfiguration;

/** Adds a server to a context. As a record, it is a cache key that compares {@code options}. */
record AerieContextCustomizer(AutoConfigureAerie options) implements ContextCustomizer {
    static final String SERVER_BEAN = "aerieServer";
    static final String BASELINE_BEAN = "aerieServerBaseline";

    /** Boot prefers this bean to all {@code spring.data.redis} properties that locate a server. */
    private record ConnectionDetails(String host, int port, @Nullable String password)
            implements DataRedisConnectionDetails {
        @Override
        public Standalone getStandalone() {
            return Standalone.of(host, port);
        }

        @Override
        public @Nullable String getPassword() {
            return password;
        }
    }

    @Override
    public void customizeContext(
            ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
        AerieServer server = startServer();
        var beans = (DefaultListableBeanFactory) context.getBeanFactory();
        beans.registerSingleton(SERVER_BEAN, server);
        // The first to be registered is destroyed last, so the server outlives its clients.
        beans.registerDisposableBean(SERVER_BEAN, server::close);

        var baseline =
                new RootBeanDefinition(ServerBaseline.class, () -> new ServerBaseline(server));
        baseline.setLazyInit(true); // so that it records the state after the application's start-up
        beans.registerBeanDefinition(BASELINE_BEAN, baseline);

        URI uri = server.uri();
        String password = uri.getUserInfo() == null ? null : uri.getUserInfo().split(":", 2)[1];
        beans.registerSingleton(
                "aerieConnectionDetails",
                new ConnectionDetails(uri.getHost(), uri.getPort(), password));

        // For the beans and libraries that read the properties themselves.
        Map<String, Object> properties =
                Map.of(
                        "spring.data.redis.url",
                        uri.toString(),
                        "spring.data.redis.host",
                        uri.getHost(),
                        "spring.data.redis.port",
                        uri.getPort(),
                        "spring.data.redis.username",
                        "",
                        "spring.data.redis.password",
                        password == null ? "" : password,
                        "spring.data.redis.ssl.enabled",
                        false);
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("aerie", properties));
    }

    private AerieServer startServer() {
        var builder = AerieServer.builder().configText(String.join("\n", options.settings()));
        for (var moduleClass : options.modules()) {
            builder.module(BeanUtils.instantiateClass(moduleClass));
        }
        if (options.manualClock()) {
            builder.manualClock(Instant.now());
        }
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
