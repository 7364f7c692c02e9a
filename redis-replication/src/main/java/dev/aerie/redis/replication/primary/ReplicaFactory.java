package dev.aerie.redis.replication.primary;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.limits.OutputBufferLimits;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.disk.SpoolFactory;

/** Creates {@link Replica}s, and holds the collaborators that all of them share. */
public final class ReplicaFactory {
    final OutputBufferLimits outputLimits;
    final SpoolFactory spools;
    final Clock clock;
    final MonotonicClock monotonicClock;
    final Log log;

    public ReplicaFactory(
            OutputBufferLimits outputLimits,
            SpoolFactory spools,
            Clock clock,
            MonotonicClock monotonicClock,
            Log log) {
        this.outputLimits = outputLimits;
        this.spools = spools;
        this.clock = clock;
        this.monotonicClock = monotonicClock;
        this.log = log;
    }

    Replica createReplica(
            ReplicaRegistry registry, Client client, ReplconfOptions options, boolean sendsAcks) {
        return new Replica(this, registry, client, options, sendsAcks);
    }
}
