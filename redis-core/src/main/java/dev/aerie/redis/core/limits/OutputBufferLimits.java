package dev.aerie.redis.core.limits;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientBuffers;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientType;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.net.OutputSource;
import dev.aerie.redis.log.Log;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Enforces {@code client-output-buffer-limit}: closes clients whose unsent output exceeds it. */
public final class OutputBufferLimits implements ClientBuffers.OutputLimit {
    /** Zero bytes means no limit. The soft limit may be passed for some seconds. */
    public record Limit(long hardBytes, long softBytes, long softSeconds) {}

    private final Log log;
    private final Clock clock;
    private final CallContext context;
    private final ClientDescriber describer;
    private final Setting<Map<ClientType, Limit>> limits;
    private final Client.Slot<Long> overSoftSinceNanos;
    private final Counter disconnections;

    public OutputBufferLimits(
            ClientRegistry clients,
            ClientDescriber describer,
            CallContext context,
            Clock clock,
            SettingRegistry settings,
            InfoRegistry info,
            Log log) {
        this.log = log;
        this.clock = clock;
        this.context = context;
        this.describer = describer;
        limits =
                Setting.of(
                                "client-output-buffer-limit",
                                Map.of(
                                        ClientType.NORMAL, new Limit(0, 0, 0),
                                        ClientType.REPLICA, new Limit(256 << 20, 64 << 20, 60),
                                        ClientType.PUBSUB, new Limit(32 << 20, 8 << 20, 60)),
                                new OutputLimitSyntax())
                        .summary(
                                "For a client class: the hard limit on unsent bytes, the soft limit, and the seconds for which that may be exceeded.")
                        .declareIn(settings);
        overSoftSinceNanos = clients.createSlot(Long.class);
        disconnections = info.counter("stats", "client_output_buffer_limit_disconnections");
    }

    public Limit getLimit(Client client) {
        ClientType type = ClientType.of(client);
        return Objects.requireNonNull(
                limits.get().get(type == ClientType.PRIMARY ? ClientType.NORMAL : type));
    }

    /** Aborts a read-only command once its client is closed, since its reply may be unbounded. */
    @Override
    public void beforeGrowth(Client client) {
        check(client);
        Invocation call = context.current();
        if (client.is(Mode.CLOSED)
                && call != null
                && call.client() == client
                && !call.hasFailed()
                && call.entry().has(Flag.READONLY)) {
            throw Errors.of("the client has been closed");
        }
    }

    @Override
    public void check(Client client) {
        Connection connection = client.connection();
        if (connection == null || client.is(Mode.CLOSED)) {
            return;
        }
        OutputSource outputSource = connection.getOutputSource();
        long bytes =
                client.output().size()
                        + (outputSource == null ? 0 : outputSource.getLimitedBytes());
        Limit limit = getLimit(client);
        // Without this, anyone could fill the heap with errors by sending and never reading.
        long hardBytes = client.is(Mode.UNAUTHENTICATED) ? 1 << 16 : limit.hardBytes;
        if ((hardBytes > 0 && bytes >= hardBytes)
                || isSoftLimitTimeExceeded(client, limit, bytes)) {
            log.warning(
                    "Client "
                            + describer.describeForLog(client)
                            + " closed for overcoming of output buffer limits.");
            disconnections.increment();
            if (client.is(Mode.UNAUTHENTICATED)) {
                connection.disableLinger();
            }
            client.close();
        }
    }

    private boolean isSoftLimitTimeExceeded(Client client, Limit limit, long bytes) {
        if (limit.softBytes == 0 || bytes < limit.softBytes) {
            client.put(overSoftSinceNanos, null);
            return false;
        }
        long now = clock.nanoTime();
        Long since = client.get(overSoftSinceNanos);
        if (since == null) {
            client.put(overSoftSinceNanos, now);
        }
        return since != null && now - since > TimeUnit.SECONDS.toNanos(limit.softSeconds);
    }
}
