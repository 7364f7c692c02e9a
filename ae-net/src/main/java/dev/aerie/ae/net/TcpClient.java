package dev.aerie.ae.net;

import dev.aerie.ae.EventLoop;
import java.net.InetAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections to one host and port. It is immutable and holds no resources, so one instance
 * can serve every loop.
 *
 * {@snippet :
 * var client = TcpClient.to("localhost", 7000).connectTimeout(Duration.ofSeconds(2)).build();
 * client.connect(loop, receiver).write(request);
 * }
 */
public final class TcpClient {
    private static final int MAX_PORT = 65_535;

    private final Connector.Target target;
    private final ConnectionOptions options;

    private TcpClient(Connector.Target target, ConnectionOptions options) {
        this.target = target;
        this.options = options;
    }

    /** Returns a builder for a client of {@code host}, which is a name or an IP address. */
    public static Builder to(String host, int port) {
        if (host.isBlank() || port < 1 || port > MAX_PORT) {
            throw new IllegalArgumentException(
                    "Expected a host and a port between 1 and 65535, got '"
                            + host
                            + "' and "
                            + port);
        }
        return new Builder(host, port);
    }

    /**
     * Starts a connect, and returns its connection at once: writes are buffered until it is
     * established, and closing it cancels the connect. {@code receiver} later gets either {@link
     * Receiver#opened}, or {@link Receiver#closed(Connection, Throwable)} with the failure.
     *
     * @throws IllegalStateException if called on another thread than that of {@code loop}, or if
     *     the loop's server has closed its accepted connections for a shutdown
     */
    public Connection connect(EventLoop loop, Receiver receiver) {
        ConnectionGroup.checkThread(loop);
        return ConnectionGroup.of(loop).connect(target, options, receiver);
    }

    /** The options of a client. */
    public static final class Builder {
        private final String host;
        private final int port;
        private ConnectionOptions options = ConnectionOptions.DEFAULTS;
        private Duration connectTimeout = Duration.ofSeconds(30);
        private NameResolver resolver = NameResolver.SYSTEM;

        private Builder(String host, int port) {
            this.host = host;
            this.port = port;
        }

        /** Limits name resolution, the connect and a transport's handshake; by default 30 s. */
        public Builder connectTimeout(Duration timeout) {
            if (!timeout.isPositive()) {
                throw new IllegalArgumentException(
                        "connectTimeout must be positive, got " + timeout);
            }
            connectTimeout = timeout;
            return this;
        }

        /** Replaces {@link NameResolver#SYSTEM}. It is not called for an IP address. */
        public Builder resolver(NameResolver resolver) {
            this.resolver = resolver;
            return this;
        }

        /** As {@link TcpServer.Builder#maxMessageBytes}. */
        public Builder maxMessageBytes(int bytes) {
            options = options.withMaxMessageBytes(bytes);
            return this;
        }

        /** As {@link TcpServer.Builder#idleTimeout}. */
        public Builder idleTimeout(Duration timeout) {
            options = options.withIdleTimeout(timeout);
            return this;
        }

        /** As {@link TcpServer.Builder#transport}. */
        public Builder transport(Transport.Factory factory) {
            options = options.withTransportFactory(factory);
            return this;
        }

        public TcpClient build() {
            return new TcpClient(
                    new Connector.Target(host, parseLiteral(host), port, resolver, connectTimeout),
                    options);
        }

        private static @Nullable InetAddress parseLiteral(String host) {
            try {
                return InetAddress.ofLiteral(host);
            } catch (IllegalArgumentException _) {
                return null;
            }
        }
    }
}
