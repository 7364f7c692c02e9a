package dev.aerie.redis.cluster.node;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.processor.CallCheck;
import dev.aerie.redis.core.processor.CommandRouter;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.store.key.HashSlots;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Admits a command if this node serves its keys, and otherwise returns a MOVED, ASK or CLUSTERDOWN
 * error. The common case is one key in a slot that is not migrating, and costs one CRC16 and one
 * bit test.
 */
final class SlotRouter implements CommandRouter {
    static final String CROSS_SLOT = "CROSSSLOT Keys in request don't hash to the same slot";
    static final String UNSERVED = "CLUSTERDOWN Hash slot not served";
    static final String DOWN = "CLUSTERDOWN The cluster is down";
    static final String DOWN_FOR_WRITES = DOWN + " and only accepts read commands";
    static final String TRY_AGAIN = "TRYAGAIN Multiple keys request during rehashing of slot";

    private static final int NOT_ONE_KEY = Integer.MAX_VALUE;

    private final RequestSlotInfo request;
    private final Listeners listeners;
    private final ServerTls tls;
    private final ClusterSettings settings;
    private final ClusterProtocol protocol;

    /** A bitmap of the slots that this node serves and is not migrating. */
    private long[] stableSlots = new long[HashSlots.COUNT / Long.SIZE];

    /**
     * By command id: the index of its only key, {@link #NOT_ONE_KEY}, or 0 until its first call.
     */
    private int[] singleKeyIndexes = {};

    private boolean rejectsAll;

    SlotRouter(
            ClusterProtocol protocol,
            RequestSlotInfo request,
            ClusterSettings settings,
            Listeners listeners,
            ServerTls tls) {
        this.request = request;
        this.listeners = listeners;
        this.tls = tls;
        this.settings = settings;
        this.protocol = protocol;
    }

    void refresh() {
        BitSet slots = (isUp() ? protocol.myself().slots() : Slots.NONE).toBitSet();
        protocol.topology().migrating().keySet().forEach(slots::clear);
        stableSlots = Arrays.copyOf(slots.toLongArray(), stableSlots.length);
    }

    /** Rejects all commands with keys, between a failed save of nodes.conf and the exit. */
    void rejectAll() {
        rejectsAll = true;
        refresh();
    }

    private boolean isUp() {
        return protocol.isUp() && !rejectsAll;
    }

    @Override
    public @Nullable String findError(Invocation call) {
        int index = getSingleKeyIndex(call.entry());
        return index < call.count() && isStable(HashSlots.of(call.arg(index)))
                ? null
                : route(call, call.client());
    }

    @Override
    public CallCheck createScriptCheck(Invocation script, boolean mayCrossSlots) {
        return new ScriptRouting(this, script, mayCrossSlots);
    }

    private boolean isStable(int slot) {
        return (stableSlots[slot >>> 6] & 1L << slot) != 0;
    }

    private int getSingleKeyIndex(CommandEntry entry) {
        int id = entry.id();
        if (id >= singleKeyIndexes.length || singleKeyIndexes[id] == 0) {
            singleKeyIndexes =
                    Arrays.copyOf(singleKeyIndexes, Math.max(singleKeyIndexes.length, id + 1));
            List<KeySpec> specs = entry.command().keySpecs();
            singleKeyIndexes[id] =
                    specs.size() == 1
                                    && specs.getFirst().start()
                                            instanceof KeySpec.AtIndex(int index)
                                    && specs.getFirst().extent() instanceof KeySpec.Range range
                                    && range.last() == 0
                                    && !specs.getFirst().flags().contains(KeyFlag.INCOMPLETE)
                            ? index
                            : NOT_ONE_KEY;
        }
        return singleKeyIndexes[id];
    }

    /** The slot of the call's first key, or {@link RequestSlotInfo#NO_SLOT}. */
    int findSlot(Invocation call) {
        request.collect(call, false);
        return request.slot;
    }

    /**
     * As {@link #findError}, by the modes of the given client, who may have called through a
     * script.
     */
    @Nullable String route(Invocation call, Client client) {
        int slot = findSlot(call);
        if (slot == RequestSlotInfo.NO_SLOT) {
            return null;
        }
        Node owner = protocol.topology().getOwner(slot);
        if (owner == null) {
            return UNSERVED;
        }
        if (request.crossesSlots) {
            return CROSS_SLOT;
        }
        if (isStable(slot)) {
            return null;
        }
        request.collect(call, true);
        String error = isUp() ? null : findClusterDownError();
        return error != null ? error : findRedirection(call, client, slot, owner);
    }

    private @Nullable String findClusterDownError() {
        if (!(request.hasKeys ? settings.allowsReadsWhenDown : settings.allowsShardMessagesWhenDown)
                .get()) {
            return DOWN;
        }
        return request.writes ? DOWN_FOR_WRITES : null;
    }

    private @Nullable String findRedirection(Invocation call, Client client, int slot, Node owner) {
        Node myself = protocol.myself();
        Node target = owner == myself ? protocol.topology().migrating().get(slot) : null;
        boolean importing = protocol.topology().importing().containsKey(slot);
        if ((target != null || importing) && call.entry().has(InternalFlag.MIGRATES_KEYS)) {
            return null;
        }
        if (target != null && request.missingKeys > 0) {
            return request.presentKeys > 0
                    ? TRY_AGAIN
                    : formatRedirection("ASK", slot, target, client);
        }
        if (owner == myself) {
            return null;
        }
        // A blocked call was admitted with ASKING, which its retry need not repeat.
        if (importing
                && (client.is(Client.Mode.ASKING)
                        || call.entry().has(Flag.ASKING)
                        || call.isRetry())) {
            return request.hasSeveralKeys && request.missingKeys > 0 ? TRY_AGAIN : null;
        }
        boolean replicaServes =
                owner == myself.primary()
                        && !request.writes
                        && (client.is(Client.Mode.READONLY) || !request.hasKeys);
        return replicaServes ? null : formatRedirection("MOVED", slot, owner, client);
    }

    private String formatRedirection(String code, int slot, Node node, Client client) {
        return code
                + " "
                + slot
                + " "
                + settings.endpointType.get().getHost(node)
                + ":"
                + node.address().clientPort(usesTls(client));
    }

    boolean usesTls(Client client) {
        Connection connection = client.connection();
        if (connection != null
                && connection.endpoints().local() instanceof InetSocketAddress local) {
            return local.getPort() == tls.port();
        }
        return listeners.port() == 0;
    }
}
