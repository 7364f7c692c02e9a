package dev.aerie.redis.cluster.migrate;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.net.Dialer;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Caches MIGRATE's connections until they are idle, since resharding sends many batches to one
 * node.
 */
public final class MigrateConnectionCache {
    private static final int MAX_CACHED_CONNECTIONS = 64;
    private static final long IDLE_TIMEOUT_NANOS = Duration.ofSeconds(10).toNanos();

    /**
     * The cache key. It includes the credentials, so an authenticated connection is reused only
     * with the same ones.
     */
    record Endpoint(String host, long port, List<Bytes> credentials) {}

    /**
     * The requests and replies of one MIGRATE. It is retried if a cached connection fails before
     * any reply.
     */
    @FunctionalInterface
    interface Exchange {
        void run(MigrateConnection destination) throws IOException;
    }

    private record CachedConnection(MigrateConnection destination, long sinceNanos) {}

    private final Log log;
    private final Clock clock;
    private final ServerTls tls;
    private final Dialer dialer;
    private final SequencedMap<Endpoint, CachedConnection> connections = new LinkedHashMap<>();

    public MigrateConnectionCache(Dialer dialer, ServerTls tls, Clock clock, Log log) {
        this.log = log;
        this.clock = clock;
        this.tls = tls;
        this.dialer = dialer;
    }

    public void register(InfoRegistry info, Cron cron, Lifecycle lifecycle) {
        cron.schedule(
                Duration.ofSeconds(1),
                "close idle MIGRATE connections",
                () ->
                        closeWhile(oldest ->
                                clock.nanoTime() - oldest.sinceNanos > IDLE_TIMEOUT_NANOS));
        lifecycle.onStop(() -> closeWhile(_ -> true));
        info.section("stats", fields -> fields.add("migrate_cached_sockets", connections.size()));
    }

    /** Returns the error to reply with if the connection fails. */
    @Nullable String runExchange(Endpoint endpoint, int timeoutMillis, Exchange exchange) {
        CachedConnection reused = connections.remove(endpoint);
        MigrateConnection destination =
                reused == null ? new MigrateConnection() : reused.destination;
        try {
            destination.begin(timeoutMillis);
            if (reused == null) {
                destination.connect(endpoint, dialer, tls);
            }
            exchange.run(destination);
        } catch (IOException e) {
            destination.close();
            log.verbose("MIGRATE failed: " + e);
            // The target may have closed a cached connection while it was idle.
            return reused != null && destination.mayBeRetried(e)
                    ? runExchange(endpoint, timeoutMillis, exchange)
                    : "IOERR error or timeout "
                            + (destination.isReading() ? "reading" : "writing")
                            + " to target instance";
        } catch (RuntimeException | Error e) {
            destination.close();
            throw e;
        }
        connections.put(endpoint, new CachedConnection(destination, clock.nanoTime()));
        closeWhile(_ -> connections.size() > MAX_CACHED_CONNECTIONS);
        return null;
    }

    private void closeWhile(Predicate<CachedConnection> shouldClose) {
        while (!connections.isEmpty() && shouldClose.test(connections.firstEntry().getValue())) {
            connections.pollFirstEntry().getValue().destination.close();
        }
    }
}
