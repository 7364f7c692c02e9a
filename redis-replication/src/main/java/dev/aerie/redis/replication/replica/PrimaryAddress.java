package dev.aerie.redis.replication.replica;

/** The host and port of a primary. */
public record PrimaryAddress(String host, int port) {
    /** The error for a host that {@link #isValidHost} rejects. */
    public static final String INVALID_HOST_ERROR = "Invalid master host";

    /** Returns whether {@code text} is printable ASCII, which a rewritten config file preserves. */
    public static boolean isValidHost(String text) {
        return text.matches("[!-~]{1,255}");
    }

    public boolean isSameAs(PrimaryAddress other) {
        return port == other.port && host.equalsIgnoreCase(other.host);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
