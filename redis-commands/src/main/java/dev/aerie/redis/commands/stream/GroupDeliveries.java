package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.StreamConsumer;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.commands.common.EffectArguments;

/**
 * Records deliveries to a consumer group, for XREADGROUP and the claim commands. They depend on the
 * clock, so each is propagated as an explicit XCLAIM.
 */
final class GroupDeliveries {
    private static final KeyEvent CREATE_CONSUMER = KeyEvent.stream("xgroup-createconsumer");

    /** The memory of one pending ID in the PELs of its group and its consumer. */
    static final int BYTES_PER_DELIVERY = 64;

    private final StreamFormatter formatter;

    GroupDeliveries(StreamFormatter formatter) {
        this.formatter = formatter;
    }

    /**
     * Returns the group {@code name}, or throws a NOGROUP error that ends with {@code errorSuffix}.
     */
    static ConsumerGroup requireGroup(StreamValue stream, Bytes name, String errorSuffix) {
        ConsumerGroup group = stream.group(name);
        if (group == null) {
            throw new CommandException(
                    "NOGROUP No such key '%s' or consumer group '%s'%s"
                            .formatted(stream.key().toLatin1(), name.toLatin1(), errorSuffix));
        }
        return group;
    }

    /**
     * Returns the consumer {@code name}, creating it if needed, and sets its seen time to {@code
     * now}.
     */
    static StreamConsumer getOrCreateConsumer(
            StreamValue stream, ConsumerGroup group, Bytes name, long now) {
        StreamConsumer consumer = group.consumer(name);
        if (consumer == null) {
            consumer = group.createConsumer(name, now);
            stream.announce(CREATE_CONSUMER);
        }
        consumer.setSeenTime(now);
        return consumer;
    }

    /**
     * Propagates XGROUP CREATECONSUMER, unless a propagated XCLAIM already creates the consumer.
     */
    static void propagateNewConsumer(
            StreamValue stream, ConsumerGroup group, StreamConsumer created, Call call) {
        if (created.pendingCount() == 0) {
            call.propagate("XGROUP")
                    .add("CREATECONSUMER")
                    .add(stream.key())
                    .add(EffectArguments.reference(group.name()))
                    .add(EffectArguments.reference(created.name()));
        }
    }

    void assignAndPropagate(
            StreamValue stream,
            ConsumerGroup group,
            StreamConsumer consumer,
            StreamId id,
            long deliveryTime,
            long deliveryCount,
            Call call) {
        consumer.assign(id, deliveryTime, deliveryCount);
        call.propagate("XCLAIM")
                .add(stream.key())
                .add(EffectArguments.reference(group.name()))
                .add(EffectArguments.reference(consumer.name()))
                .add(0)
                .add(formatter.formatId(id))
                .add("TIME")
                .add(deliveryTime)
                .add("RETRYCOUNT")
                .add(deliveryCount)
                .add("FORCE")
                .add("JUSTID")
                .add("LASTID")
                .add(formatter.formatId(group.lastDeliveredId()));
    }

    void propagatePosition(StreamValue stream, ConsumerGroup group, Call call) {
        call.propagate("XGROUP")
                .add("SETID")
                .add(stream.key())
                .add(EffectArguments.reference(group.name()))
                .add(formatter.formatId(group.lastDeliveredId()))
                .add("ENTRIESREAD")
                .add(group.entriesRead());
    }
}
