package dev.aerie.redis.cluster.state;

import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The states of a slot migration task and of its RDB channel, under Redis's names. */
public enum TaskState {
    NONE,
    CONNECTING,
    AUTH_REPLY,
    CANCELED,
    FAILED,
    COMPLETED,

    // On the target.
    SEND_HANDSHAKE,
    HANDSHAKE_REPLY,
    SEND_SYNCSLOTS,
    SYNCSLOTS_REPLY,
    INIT_RDBCHANNEL,
    ACCUMULATE_BUFFER,
    READY_TO_STREAM,
    STREAMING_BUFFER,
    WAIT_STREAM_EOF,
    TAKEOVER,

    // On the source.
    WAIT_RDBCHANNEL,
    WAIT_BGSAVE_START,
    SEND_BULK_AND_STREAM,
    SEND_STREAM,
    HANDOFF_PREP,
    HANDOFF,
    STREAM_EOF,

    // Of the RDB channel.
    RDBCHANNEL_REQUEST,
    RDBCHANNEL_REPLY,
    RDBCHANNEL_TRANSFER;

    /** Returns the state that is named {@code label}, in any letter case, or null. */
    public static @Nullable TaskState parse(String label) {
        return Stream.of(values())
                .filter(state -> state.toString().equalsIgnoreCase(label))
                .findAny()
                .orElse(null);
    }

    public boolean hasEnded() {
        return this == CANCELED || this == FAILED || this == COMPLETED;
    }

    /**
     * Returns whether an import in this state can take its slots without a new request to the
     * source.
     */
    public boolean mayTakeOver() {
        return compareTo(INIT_RDBCHANNEL) >= 0 && compareTo(TAKEOVER) <= 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
