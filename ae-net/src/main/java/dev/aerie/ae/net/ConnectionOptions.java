package dev.aerie.ae.net;

import java.time.Duration;

/** The options that servers and clients have in common. A zero {@code idleTimeout} disables it. */
record ConnectionOptions(
        int maxMessageBytes, Duration idleTimeout, Transport.Factory transportFactory) {
    static final ConnectionOptions DEFAULTS =
            new ConnectionOptions(1 << 20, Duration.ZERO, Transport.Factory.NONE);

    ConnectionOptions {
        if (maxMessageBytes < 1) {
            throw new IllegalArgumentException(
                    "maxMessageBytes must be positive, got " + maxMessageBytes);
        }
        if (idleTimeout.isNegative()) {
            throw new IllegalArgumentException(
                    "idleTimeout must not be negative, got " + idleTimeout);
        }
    }

    ConnectionOptions withMaxMessageBytes(int maxMessageBytes) {
        return new ConnectionOptions(maxMessageBytes, idleTimeout, transportFactory);
    }

    ConnectionOptions withIdleTimeout(Duration idleTimeout) {
        return new ConnectionOptions(maxMessageBytes, idleTimeout, transportFactory);
    }

    ConnectionOptions withTransportFactory(Transport.Factory transportFactory) {
        return new ConnectionOptions(maxMessageBytes, idleTimeout, transportFactory);
    }
}
