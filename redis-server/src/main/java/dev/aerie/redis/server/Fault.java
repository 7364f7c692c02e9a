package dev.aerie.redis.server;

import java.time.Duration;

/**
 * A failure to inject into a command, to test how an application handles it. It applies when a
 * client's request arrives: so inside MULTI when the command is queued, and never in a script.
 *
 * @see AerieServer#inject
 */
public final class Fault {
    sealed interface Effect {}

    record Rejection(String error) implements Effect {}

    record Lag(Duration delay) implements Effect {}

    record Disconnection() implements Effect {}

    private final Effect effect;
    private final long times;

    private Fault(Effect effect, long times) {
        this.effect = effect;
        this.times = times;
    }

    /**
     * The command does not run, and gets this error, which starts with a code such as {@code ERR}.
     */
    public static Fault error(String error) {
        return new Fault(new Rejection(error), Long.MAX_VALUE);
    }

    /**
     * The command runs this much later, in real time whatever the server's clock says. Other
     * clients are served meanwhile.
     */
    public static Fault lag(Duration delay) {
        return new Fault(new Lag(delay), Long.MAX_VALUE);
    }

    /** The command does not run, and its connection is closed. */
    public static Fault disconnect() {
        return new Fault(new Disconnection(), Long.MAX_VALUE);
    }

    /** Returns the same fault, which ends after it has been applied {@code count} times. */
    public Fault times(long count) {
        if (count < 1) {
            throw new IllegalArgumentException("count must be at least 1, got " + count);
        }
        return new Fault(effect, count);
    }

    Effect effect() {
        return effect;
    }

    long remaining() {
        return times;
    }
}
