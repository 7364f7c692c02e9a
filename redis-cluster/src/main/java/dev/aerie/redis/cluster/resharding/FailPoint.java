package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.cluster.state.TaskState;
import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The step at which DEBUG ASM-FAILPOINT makes a migration task fail or wait. */
public final class FailPoint {
    /** The two connections of a task, at either end. */
    enum Channel {
        IMPORT_MAIN_CHANNEL,
        IMPORT_RDB_CHANNEL,
        MIGRATE_MAIN_CHANNEL,
        MIGRATE_RDB_CHANNEL
    }

    private @Nullable Channel channel;
    private @Nullable TaskState state;

    FailPoint() {}

    /**
     * Sets the fail point, or clears it if both names are empty. Returns whether they are valid.
     */
    public boolean set(String channelName, String stateName) {
        channel =
                Stream.of(Channel.values())
                        .filter(each -> each.name().replace('_', '-').equalsIgnoreCase(channelName))
                        .findAny()
                        .orElse(null);
        state = TaskState.parse(stateName);
        return (channel != null && state != null) || (channelName.isEmpty() && stateName.isEmpty());
    }

    boolean isAt(Channel currentChannel, TaskState currentState) {
        return channel == currentChannel && state == currentState;
    }

    /** Throws as a broken connection would, if this is the fail point. */
    void check(Channel currentChannel, TaskState currentState) throws IOException {
        if (isAt(currentChannel, currentState)) {
            boolean isMain =
                    currentChannel == Channel.IMPORT_MAIN_CHANNEL
                            || currentChannel == Channel.MIGRATE_MAIN_CHANNEL;
            throw new IOException(
                    (isMain ? "Main" : "RDB") + " channel - Closed by DEBUG ASM-FAILPOINT");
        }
    }
}
