package dev.aerie.redis.replication;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.primary.Replica;
import dev.aerie.redis.replication.primary.ReplicaRegistry;
import dev.aerie.redis.replication.primary.ReplicationFeed;
import dev.aerie.redis.replication.replica.PrimaryAddress;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * FAILOVER: the primary pauses writes until a replica has caught up, and then becomes its replica
 * with a PSYNC FAILOVER that promotes it.
 */
final class Failover {
    private enum State {
        NO_FAILOVER,
        WAITING_FOR_SYNC,
        FAILOVER_IN_PROGRESS
    }

    /**
     * A null {@code target} selects any replica, and a {@code timeoutMillis} of 0 means no timeout.
     */
    private record Request(@Nullable PrimaryAddress target, long timeoutMillis, boolean forced) {}

    private final Log log;
    private final Clock clock;
    private final Replication replication;
    private final ReplicaRegistry replicas;
    private final ReplicationFeed feed;
    private State state = State.NO_FAILOVER;
    private Request request = new Request(null, 0, false);
    private long startNanos;

    Failover(
            Replication replication,
            ReplicaRegistry replicas,
            ReplicationFeed feed,
            Clock clock,
            Log log) {
        this.log = log;
        this.clock = clock;
        this.replication = replication;
        this.replicas = replicas;
        this.feed = feed;
    }

    void register(CommandTable commands, IncrementalTaskRunner tasks) {
        tasks.add(this::checkProgress);
        commands.add(
                Command.named("failover")
                        .arity(-1)
                        .since("6.2.0")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.STALE)
                        .summary(
                                "Starts a coordinated failover to a replica, without losing writes.")
                        .syntax(
                                "[TO host port:integer [FORCE]] [ABORT] [TIMEOUT milliseconds:integer]")
                        .handler(this::onCommand));
    }

    boolean isActive() {
        return state != State.NO_FAILOVER;
    }

    String getStateName() {
        return state.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The failover target has replied to PSYNC. */
    void onPsyncReply(boolean accepted) {
        if (state == State.FAILOVER_IN_PROGRESS) {
            if (accepted) {
                endFailover();
            } else {
                abortFailover("Failover target rejected psync request");
            }
        }
    }

    private void onCommand(Call call, Db db, Reply reply) {
        replication.checkNotClustered("FAILOVER");
        if (call.count() == 2 && call.is(1, "ABORT")) {
            if (!isActive()) {
                throw Errors.of("No failover in progress.");
            }
            abortFailover("Failover manually aborted");
        } else {
            beginFailover(parseRequest(call));
        }
        reply.ok();
    }

    private static Request parseRequest(Call call) {
        PrimaryAddress target = null;
        long timeoutMillis = 0;
        boolean forced = false;
        int index = 1;
        while (index < call.count()) {
            if (call.is(index, "TIMEOUT") && index + 1 < call.count() && timeoutMillis == 0) {
                timeoutMillis = call.asLong(index + 1);
                if (timeoutMillis <= 0) {
                    throw Errors.of("FAILOVER timeout must be greater than 0");
                }
                index += 2;
            } else if (call.is(index, "TO") && index + 2 < call.count() && target == null) {
                target =
                        new PrimaryAddress(
                                call.arg(index + 1).toString(),
                                Math.clamp(call.asLong(index + 2), -1, Integer.MAX_VALUE));
                index += 3;
            } else if (call.is(index, "FORCE") && !forced) {
                forced = true;
                index++;
            } else {
                throw Errors.syntax();
            }
        }
        return new Request(target, timeoutMillis, forced);
    }

    private void beginFailover(Request newRequest) {
        if (isActive()) {
            throw Errors.of("FAILOVER already in progress.");
        }
        if (replication.isReplica()) {
            throw Errors.of("FAILOVER is not valid when server is a replica.");
        }
        if (replicas.getAll().isEmpty()) {
            throw Errors.of("FAILOVER requires connected replicas.");
        }
        if (newRequest.forced && (newRequest.timeoutMillis == 0 || newRequest.target == null)) {
            throw Errors.of(
                    "FAILOVER with force option requires both a timeout and target HOST and IP.");
        }
        List<Replica> candidates = findCandidates(newRequest);
        if (newRequest.target != null && candidates.isEmpty()) {
            throw Errors.of("FAILOVER target HOST and PORT is not a replica.");
        }
        if (newRequest.target != null && candidates.stream().noneMatch(Replica::isOnline)) {
            throw Errors.of("FAILOVER target replica is not online.");
        }
        request = newRequest;
        state = State.WAITING_FOR_SYNC;
        startNanos = clock.nanoTime();
        log.notice("FAILOVER requested to " + getTargetName() + ".");
        feed.requestAcks();
        feed.pauseStream(this);
    }

    private List<Replica> findCandidates(Request newRequest) {
        PrimaryAddress target = newRequest.target;
        return replicas.getAll().stream()
                .filter(replica ->
                        target == null
                                ? replica.getPort() != 0
                                : target.isSameAs(getAddress(replica)))
                .toList();
    }

    private static PrimaryAddress getAddress(Replica replica) {
        return new PrimaryAddress(replica.getHost(), replica.getPort());
    }

    private boolean checkProgress() {
        if (state != State.WAITING_FOR_SYNC) {
            return false;
        }
        long offset = replication.getOffset();
        Replica syncedReplica =
                findCandidates(request).stream()
                        .filter(replica -> replica.hasApplied(offset))
                        .findFirst()
                        .orElse(null);
        if (syncedReplica != null) {
            log.notice("Failover target " + syncedReplica.getName() + " is synced, failing over.");
            promoteTarget(getAddress(syncedReplica));
        } else if (request.timeoutMillis > 0
                && (clock.nanoTime() - startNanos) / 1_000_000 >= request.timeoutMillis) {
            if (request.forced && request.target != null) {
                log.notice("FAILOVER to " + getTargetName() + " time out exceeded, failing over.");
                promoteTarget(request.target);
            } else {
                abortFailover("Replica never caught up before timeout");
            }
        }
        return state != State.WAITING_FOR_SYNC;
    }

    private void promoteTarget(PrimaryAddress target) {
        state = State.FAILOVER_IN_PROGRESS;
        replication.replicateFrom(target, true);
    }

    private void abortFailover(String reason) {
        log.notice("FAILOVER to " + getTargetName() + " aborted: " + reason);
        replication.promote();
        endFailover();
    }

    private void endFailover() {
        state = State.NO_FAILOVER;
        feed.resumeStream(this);
    }

    private String getTargetName() {
        return request.target == null ? "any replica" : request.target.toString();
    }
}
