package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.Effect;
import dev.aerie.redis.core.net.QueryBuffer;
import dev.aerie.redis.core.propagation.CommandBuffer;
import dev.aerie.redis.protocol.RequestParser;
import java.util.stream.Stream;

/** The CLUSTER SYNCSLOTS commands that nodes send in their streams. */
final class SyncSlotsMessages {
    /**
     * The capability with which a source announces its fence, followed by the fence's epoch. Redis
     * ignores the capabilities that it does not know.
     */
    static final String FENCE_CAPABILITY = "fence-epoch=";

    private SyncSlotsMessages() {}

    /** Returns CLUSTER SYNCSLOTS with {@code arguments}. */
    static CommandBuffer encode(String... arguments) {
        var command = new CommandBuffer();
        Effect effect = command.begin("CLUSTER").add("SYNCSLOTS");
        Stream.of(arguments).forEach(effect::add);
        return command;
    }

    static RequestParser createParser() {
        var parser = new RequestParser();
        parser.setLimits(QueryBuffer.MAX_HELD_BYTES, true);
        return parser;
    }
}
