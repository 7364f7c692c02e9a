package dev.aerie.redis.api;

import dev.aerie.redis.api.bytes.ByteSource;

/**
 * A command being built for replicas and the append-only file. Without either, adding is a no-op.
 */
public interface Effect {
    Effect add(ByteSource argument);

    Effect add(String argument);

    Effect add(long argument);

    /** Adds the arguments from index {@code from} up to, but not including, {@code to}. */
    default Effect add(Args args, int from, int to) {
        for (int i = from; i < to; i++) {
            add(args.arg(i));
        }
        return this;
    }
}
