package dev.aerie.redis.replication.replica;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.info.InfoFields;
import java.util.concurrent.TimeUnit;

/** The connection attempts, uptime and downtime of the link to the primary, for INFO. */
final class LinkStatistics {
    private final Clock clock;
    private long currentAttempts;
    private long totalAttempts;
    private long previousDownNanos;
    private long stateChangeNanos;
    private boolean isDown;

    LinkStatistics(Clock clock) {
        this.clock = clock;
    }

    void onPrimaryChanged(boolean hasPrimary) {
        currentAttempts = 0;
        totalAttempts = 0;
        setDown(hasPrimary);
    }

    void onConnecting() {
        currentAttempts++;
        totalAttempts++;
    }

    void onLinkUp() {
        setDown(false);
    }

    void onLinkDown() {
        currentAttempts = 0;
        setDown(true);
    }

    void addInfoFields(InfoFields fields, boolean isUp) {
        fields.add("master_current_sync_attempts", currentAttempts)
                .add("master_total_sync_attempts", totalAttempts)
                .add("total_disconnect_time_sec", TimeUnit.NANOSECONDS.toSeconds(getDownNanos()))
                // The stream is never buffered during a full sync, which has no second channel.
                .add("replica_full_sync_buffer_size", 0)
                .add("replica_full_sync_buffer_peak", 0);
        if (isUp) {
            fields.add(
                            "master_link_up_since_seconds",
                            TimeUnit.NANOSECONDS.toSeconds(clock.nanoTime() - stateChangeNanos))
                    .add("master_client_io_thread", 0); // the command thread owns the socket
        }
    }

    private void setDown(boolean down) {
        previousDownNanos = getDownNanos();
        stateChangeNanos = clock.nanoTime();
        isDown = down;
    }

    private long getDownNanos() {
        return previousDownNanos + (isDown ? clock.nanoTime() - stateChangeNanos : 0);
    }
}
