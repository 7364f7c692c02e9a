package dev.aerie.redis.cluster.node;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.monitoring.CallObservers;
import dev.aerie.redis.core.pubsub.PubSub;
import dev.aerie.redis.replication.Replication;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.key.HashSlots;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The usage of each slot of this node's shard, for CLUSTER SLOT-STATS. It observes calls only while
 * enabled.
 */
public final class SlotStatistics implements CallObservers.Observer {
    /** A metric, with the group of {@link SlotStatsSetting} that enables it. */
    public enum Metric {
        KEY_COUNT(""),
        MEMORY_BYTES("mem"),
        CPU_USEC("cpu"),
        NETWORK_BYTES_IN("net"),
        NETWORK_BYTES_OUT("net");

        private final String group;

        Metric(String group) {
            this.group = group;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private static final int MULTI_BYTES = "*1\r\n$5\r\nMULTI\r\n".length();
    private static final int QUEUED_BYTES = "+QUEUED\r\n".length();

    private final ClusterProtocol protocol;
    private final Store store;
    private final RequestSlotInfo request;
    private final Replication replication;
    private final CallContext context;
    private final SlotStatsSetting setting;
    private final long[] cpuMicros = new long[HashSlots.COUNT];
    private final long[] inputBytes = new long[HashSlots.COUNT];
    private final long[] outputBytes = new long[HashSlots.COUNT];
    private Slots shardSlots = Slots.NONE;
    private boolean countsCpu;
    private boolean countsNetwork;

    // The outermost call so far, with the calls of its transaction or script.
    private int slot = RequestSlotInfo.NO_SLOT;
    private boolean crossesSlots;
    private long requestBytes;
    private long extraOutputBytes;

    SlotStatistics(
            ClusterProtocol protocol,
            Store store,
            RequestSlotInfo request,
            Replication replication,
            CallContext context,
            SlotStatsSetting setting) {
        this.protocol = protocol;
        this.store = store;
        this.request = request;
        this.replication = replication;
        this.context = context;
        this.setting = setting;
    }

    void register(CallObservers observers, PubSub pubSub, InfoRegistry info) {
        setting.follow(() -> {
            countsCpu = setting.includes("cpu");
            countsNetwork = setting.includes("net");
            observers.setEnabled(this, countsCpu || countsNetwork);
            pubSub.setShardDeliveryListener(countsNetwork ? this::countDelivery : null);
            store.slots().setTracksMemory(setting.includes("mem"));
        });
        info.onReset(() -> resetSlots(shardSlots));
    }

    /** Follows the topology, and resets the slots that have left this shard. */
    void refresh() {
        Slots current = protocol.myself().primaryOrSelf().slots();
        resetSlots(shardSlots.minus(current));
        shardSlots = current;
    }

    private void resetSlots(Slots slots) {
        slots.stream().forEach(each -> cpuMicros[each] = inputBytes[each] = outputBytes[each] = 0);
    }

    public List<Metric> getEnabledMetrics() {
        return Stream.of(Metric.values()).filter(metric -> setting.includes(metric.group)).toList();
    }

    public long getValue(Metric metric, int slotNumber) {
        return switch (metric) {
            case KEY_COUNT -> store.database(0).countKeysInSlot(slotNumber);
            case MEMORY_BYTES -> store.slots().getMemoryUsage(slotNumber);
            case CPU_USEC -> cpuMicros[slotNumber];
            case NETWORK_BYTES_IN -> inputBytes[slotNumber];
            case NETWORK_BYTES_OUT -> outputBytes[slotNumber];
        };
    }

    @Override
    public void onCall(Invocation call, long nanos, long replyBytes) {
        boolean isOutermost = context.current() == null;
        boolean isExec = call.entry().has(InternalFlag.EXECUTES_TRANSACTION);
        if (!isExec) {
            request.collect(call, false);
            slot = slot == RequestSlotInfo.NO_SLOT ? request.slot : slot;
            crossesSlots |=
                    request.crossesSlots
                            || (request.slot != RequestSlotInfo.NO_SLOT && request.slot != slot);
        }
        if (countsNetwork) {
            countBytes(call, isOutermost, isExec);
        }
        if (isOutermost) {
            if (slot != RequestSlotInfo.NO_SLOT
                    && !crossesSlots
                    && !call.isBlocked()
                    && shardSlots.contains(slot)) {
                cpuMicros[slot] += countsCpu ? computeAddedMicros(call, nanos) : 0;
                inputBytes[slot] += requestBytes;
                outputBytes[slot] +=
                        countsNetwork && !call.client().is(Client.Mode.PRIMARY)
                                ? replyBytes + extraOutputBytes
                                : 0;
            }
            slot = RequestSlotInfo.NO_SLOT;
            crossesSlots = false;
            requestBytes = extraOutputBytes = 0;
        }
    }

    /**
     * Returns what {@code call} has added to its command's {@code usec} in INFO, so that both
     * totals agree.
     */
    private static long computeAddedMicros(Invocation call, long nanos) {
        long totalNanos = call.entry().getStats().getNanos();
        return totalNanos / 1_000 - (totalNanos - nanos) / 1_000;
    }

    private void countDelivery(Bytes channel, long byteCount) {
        int channelSlot = HashSlots.of(channel);
        if (shardSlots.contains(channelSlot)) {
            outputBytes[channelSlot] += byteCount;
        }
    }

    /** A write counts once for each replica, at the size of its request in RESP. */
    private void countBytes(Invocation call, boolean isOutermost, boolean isExec) {
        long bytes = computeLineBytes(call.count());
        for (int i = 0; i < call.count(); i++) {
            bytes += computeLineBytes(call.arg(i).length()) + call.arg(i).length() + 2;
        }
        if (call.client().connection() != null) {
            requestBytes +=
                    (call.getInlineBytes() > 0 ? call.getInlineBytes() : bytes)
                            + (isExec ? MULTI_BYTES : 0);
            extraOutputBytes += isOutermost ? 0 : QUEUED_BYTES;
        }
        if (call.entry().has(Flag.WRITE) && call.hasChangedKeys()) {
            extraOutputBytes += bytes * replication.getReplicaCount();
        }
    }

    private static int computeLineBytes(int number) {
        return Longs.length(number) + 3;
    }
}
