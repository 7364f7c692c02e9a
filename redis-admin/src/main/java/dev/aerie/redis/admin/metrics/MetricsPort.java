package dev.aerie.redis.admin.metrics;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.info.MetricRegistry;
import dev.aerie.redis.core.listener.ListenerBinder;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The setting {@code metrics-port}. Its thread starts when the port is first opened. */
public final class MetricsPort implements ListenerBinder {
    private final EventLoop commandLoop;
    private final InfoRegistry info;
    private final MetricRegistry metrics;
    private final SettingRegistry settings;
    private final Store store;
    private final Log log;
    private @Nullable HttpThread thread;

    public MetricsPort(
            EventLoop commandLoop,
            InfoRegistry info,
            MetricRegistry metrics,
            SettingRegistry settings,
            Store store,
            Log log) {
        this.commandLoop = commandLoop;
        this.info = info;
        this.metrics = metrics;
        this.settings = settings;
        this.store = store;
        this.log = log;
    }

    public void register(Listeners listeners, Lifecycle lifecycle) {
        listeners.addServicePort(
                "metrics",
                Setting.of("metrics-port", 0, Listeners.PORT)
                        .summary(
                                "The HTTP port of `/metrics`, `/healthz` and `/readyz`; 0 for none, or auto for any free one.")
                        .declareIn(settings),
                this);
        lifecycle.onStop(() -> {
            if (thread != null) {
                thread.close();
            }
        });
    }

    @Override
    public int listen(SocketAddress address, int backlog) throws IOException {
        if (thread == null) {
            thread =
                    new HttpThread(
                            commandLoop, new HttpRoutes(commandLoop, this::takeSnapshot), log);
        }
        return thread.listen(address, backlog);
    }

    @Override
    public int getPort(int listener) throws IOException {
        return Objects.requireNonNull(thread).getPort(listener);
    }

    @Override
    public void close(int listener) throws IOException {
        Objects.requireNonNull(thread).closeListener(listener);
    }

    private ServerSnapshot takeSnapshot(Set<String> sections) {
        List<ServerSnapshot.Gauge> gauges = new ArrayList<>();
        metrics.collect((name, value, labels) ->
                gauges.add(new ServerSnapshot.Gauge(name, value, List.of(labels))));
        for (String name : List.of("io-threads", "maxclients", "maxmemory")) {
            if (getSetting(name) instanceof Number value) {
                gauges.add(
                        new ServerSnapshot.Gauge(
                                "config_" + name.replace('-', '_'),
                                value.doubleValue(),
                                List.of()));
            }
        }
        return new ServerSnapshot(
                info.render(sections),
                gauges,
                store.databaseCount(),
                Boolean.TRUE.equals(getSetting("replica-serve-stale-data")));
    }

    private @Nullable Object getSetting(String name) {
        Setting<?> setting = settings.find(name);
        return setting == null ? null : setting.get();
    }
}
