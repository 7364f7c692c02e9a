package dev.aerie.redis.replication;

import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import dev.aerie.redis.replication.history.RdbReplicationInfo;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.replication.replica.PrimaryLink;
import java.util.Map;

/**
 * Adds the replication id, offset and selected database to the auxiliary fields of each snapshot.
 */
final class ReplicationInfoWriter {
    private final ReplicationHistory history;
    private final PrimaryLink link;
    private final Propagation propagation;
    private final CallContext context;

    ReplicationInfoWriter(
            ReplicationHistory history,
            PrimaryLink link,
            Propagation propagation,
            CallContext context) {
        this.history = history;
        this.link = link;
        this.propagation = propagation;
        this.context = context;
    }

    void addAuxFields(Map<String, String> header) {
        // Within a transaction, the data is ahead of the offset.
        Invocation call = context.current();
        if (history.isRecorded() && (call == null || !call.isNested())) {
            propagation.reselect(PropagationSink.Target.REPLICAS);
            new RdbReplicationInfo(
                            history.id(),
                            history.getOffset(),
                            link.getAddress() == null ? 0 : link.getDatabase())
                    .writeTo(header);
        }
    }
}
