package dev.aerie.redis.core.client;

/** Formats a client as a line of CLIENT LIST. */
public interface ClientDescriber {
    String describe(Client client);

    /** As {@link #describe}, but respects {@code hide-user-data-from-log}. */
    String describeForLog(Client client);
}
