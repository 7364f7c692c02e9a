package dev.aerie.redis.replication.replica;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.net.Dialer;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.core.tls.ServerTls;

/** Opens sockets to a primary, and holds the collaborators of each {@link PrimarySocket}. */
public final class PrimaryConnector {
    final EventLoop loop;
    final Dialer dialer;
    final ServerTls tls;
    final CallContext context;
    final Clock clock;
    final ServerStats stats;
    final Counter receivedBytes;

    PrimaryConnector(
            EventLoop loop,
            Dialer dialer,
            ServerTls tls,
            CallContext context,
            Clock clock,
            ServerStats stats,
            InfoRegistry info) {
        this.loop = loop;
        this.dialer = dialer;
        this.tls = tls;
        this.context = context;
        this.clock = clock;
        this.stats = stats;

        receivedBytes = info.counter("stats", "total_net_repl_input_bytes");
    }

    /** Starts to connect. Each {@code attempt} uses the next IP address of the host. */
    public PrimarySocket connect(PrimaryAddress address, int attempt) {
        return new PrimarySocket(this, address, attempt);
    }
}
