package dev.aerie.redis.commands.hyperloglog;

/** Receives a HyperLogLog's registers in order, as runs of one rank. */
@FunctionalInterface
interface RunConsumer {
    void accept(int first, int count, int rank);
}
