package dev.aerie.redis.replication.primary;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import dev.aerie.redis.replication.history.ReplicationHistory;
import java.util.Objects;

/** Finds the offset that a log must reach to hold a client's last write. */
public final class WriteOffsets {
    /** The offset of a write by the running script or transaction, which is not yet propagated. */
    private static final long NOT_PROPAGATED = Long.MAX_VALUE;

    private final ReplicationHistory history;
    private final Propagation propagation;
    private final CallContext context;

    public WriteOffsets(ReplicationHistory history, Propagation propagation, CallContext context) {
        this.history = history;
        this.propagation = propagation;
        this.context = context;
    }

    long getFileOffset(Call call) {
        return getWriteOffset(call, PropagationSink.Target.FILE);
    }

    long getStreamOffset(Call call) {
        long offset = getWriteOffset(call, PropagationSink.Target.REPLICAS);
        // The client's last write may belong to a longer history that this server has since left.
        return offset == NOT_PROPAGATED ? offset : Math.min(offset, history.getOffset());
    }

    /**
     * Returns the offset in {@code target} after the last write of the client, or of a script's
     * caller.
     */
    private long getWriteOffset(Call call, PropagationSink.Target target) {
        if (propagation.hasPendingWrites()) {
            return NOT_PROPAGATED;
        }
        return Objects.requireNonNullElse(context.runningClient(), Client.of(call))
                .getWriteOffset(target);
    }
}
