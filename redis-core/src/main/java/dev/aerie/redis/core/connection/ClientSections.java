package dev.aerie.redis.core.connection;

import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.stats.ServerStats;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The INFO fields that are computed by a scan of all clients, so that requests need not count. */
public final class ClientSections {
    /** A client counts in {@code active_clients} for this long after a read or write. */
    private static final long ACTIVE_WINDOW_MILLIS = 512;

    private final ClientRegistry clients;
    private final ServerStats stats;
    private final MonotonicClock clock;
    private final int ioThreadCount;

    public ClientSections(
            ClientRegistry clients, ServerStats stats, MonotonicClock clock, int ioThreadCount) {
        this.clients = clients;
        this.stats = stats;
        this.clock = clock;
        this.ioThreadCount = ioThreadCount;
    }

    public void register(InfoRegistry info, CallContext context) {
        info.section(
                "clients",
                fields ->
                        fields.add("active_clients", countActiveClients(context.runningClient())));
        info.section("threads", this::addThreadFields);
    }

    private long countActiveClients(@Nullable Client runningClient) {
        long windowStartMillis = clock.millis() - ACTIVE_WINDOW_MILLIS;
        long count = 0;
        for (Client client : clients.view()) {
            if (client == runningClient
                    || getConnection(client).getLastActiveMillis() > windowStartMillis) {
                count++;
            }
        }
        return count;
    }

    private void addThreadFields(InfoFields fields) {
        int[] clientCounts = new int[ioThreadCount + 1];
        clients.view().forEach(client -> clientCounts[getConnection(client).getIoThreadId()]++);
        for (int id = 0; id <= ioThreadCount; id++) {
            fields.add(
                    "io_thread_" + id,
                    "clients="
                            + clientCounts[id]
                            + ",reads="
                            + stats.getReadCount(id)
                            + ",writes="
                            + stats.getWriteCount(id));
        }
    }

    private static Connection getConnection(Client client) {
        return Objects.requireNonNull(client.connection());
    }
}
