package dev.aerie.redis.core.pubsub;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.List;
import java.util.Set;

/** Publishes which fields or members an event concerns, on the four subkey channels. */
final class SubkeyNotifications {
    private final PubSub pubSub;
    private final int database;
    private final Bytes key;
    private final Bytes eventName;

    SubkeyNotifications(PubSub pubSub, int database, Bytes key, Bytes eventName) {
        this.pubSub = pubSub;
        this.database = database;
        this.key = key;
        this.eventName = eventName;
    }

    /** As in Redis, a message is left out if its separator occurs in the text before it. */
    void publish(Set<ChannelKind> kinds, List<Bytes> subkeys) {
        boolean isEventSeparable = eventName.indexOf('|', 0) < 0;
        if (kinds.contains(ChannelKind.SUBKEYSPACE) && isEventSeparable) {
            pubSub.publish(
                    startChannel("subkeyspace").append(key),
                    appendSubkeys(
                            new BytesBuilder().append(eventName).append((byte) '|'), subkeys));
        }
        if (kinds.contains(ChannelKind.SUBKEYEVENT)) {
            pubSub.publish(
                    startChannel("subkeyevent").append(eventName),
                    appendSubkeys(
                            appendWithLength(new BytesBuilder(), key).append((byte) '|'), subkeys));
        }
        if (kinds.contains(ChannelKind.SUBKEYSPACE_ITEM) && key.indexOf('\n', 0) < 0) {
            for (Bytes subkey : subkeys) {
                pubSub.publish(
                        startChannel("subkeyspaceitem")
                                .append(key)
                                .append((byte) '\n')
                                .append(subkey),
                        eventName);
            }
        }
        if (kinds.contains(ChannelKind.SUBKEYSPACE_EVENT) && isEventSeparable) {
            pubSub.publish(
                    startChannel("subkeyspaceevent")
                            .append(eventName)
                            .append((byte) '|')
                            .append(key),
                    appendSubkeys(new BytesBuilder(), subkeys));
        }
    }

    private BytesBuilder startChannel(String kind) {
        return new BytesBuilder().append("__" + kind + "@" + database + "__:");
    }

    private static BytesBuilder appendSubkeys(BytesBuilder payload, List<Bytes> subkeys) {
        for (int i = 0; i < subkeys.size(); i++) {
            appendWithLength(i == 0 ? payload : payload.append((byte) ','), subkeys.get(i));
        }
        return payload;
    }

    private static BytesBuilder appendWithLength(BytesBuilder payload, Bytes text) {
        return payload.appendLong(text.length()).append((byte) ':').append(text);
    }
}
