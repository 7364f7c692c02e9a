package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.commands.common.EffectArguments;

/**
 * Deletes entries and pending IDs one by one, for the options that Redis 8.0 lacks, and propagates
 * each as XDEL or XACK.
 */
final class StreamRemovals {
    private final StreamFormatter formatter;

    StreamRemovals(StreamFormatter formatter) {
        this.formatter = formatter;
    }

    boolean remove(StreamValue stream, StreamId id, Call call) {
        boolean removed = stream.remove(id);
        if (removed) {
            propagateRemoval(stream, id, call);
        }
        return removed;
    }

    void propagateRemoval(StreamValue stream, StreamId id, Call call) {
        call.propagate("XDEL").add(stream.key()).add(formatter.formatId(id));
    }

    boolean acknowledge(StreamValue stream, ConsumerGroup group, StreamId id, Call call) {
        boolean acknowledged = group.acknowledge(id);
        if (acknowledged) {
            call.propagate("XACK")
                    .add(stream.key())
                    .add(EffectArguments.reference(group.name()))
                    .add(formatter.formatId(id));
        }
        return acknowledged;
    }

    void acknowledgeInAllGroups(StreamValue stream, StreamId id, Call call) {
        for (ConsumerGroup group : stream.groups()) {
            acknowledge(stream, group, id, call);
        }
    }
}
