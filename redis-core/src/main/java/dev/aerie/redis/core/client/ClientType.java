package dev.aerie.redis.core.client;

import dev.aerie.redis.core.client.Client.Mode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The client classes of {@code client-output-buffer-limit} and of the TYPE filter. */
public enum ClientType {
    NORMAL,
    REPLICA,
    PUBSUB,
    PRIMARY;

    public static ClientType of(Client client) {
        if (client.is(Mode.PRIMARY)) {
            return PRIMARY;
        }
        return client.is(Mode.REPLICA) ? REPLICA : client.is(Mode.SUBSCRIBER) ? PUBSUB : NORMAL;
    }

    public static @Nullable ClientType parse(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "normal" -> NORMAL;
            case "replica", "slave" -> REPLICA;
            case "pubsub" -> PUBSUB;
            case "master" -> PRIMARY;
            default -> null;
        };
    }

    public boolean isReplicationLink() {
        return this == REPLICA || this == PRIMARY;
    }
}
