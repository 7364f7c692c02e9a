package dev.aerie.redis.cluster.wire;

/**
 * The IP and ports of a node.
 *
 * @param ip empty while unknown; it may also be a host name from {@code cluster-announce-ip}
 */
public record Address(String ip, int port, int tlsPort, int busPort) {
    public static final Address UNKNOWN = new Address("", 0, 0, 0);

    public static final int MAX_PORT = 65_535;

    /** How far above the port for clients the bus is, unless a node says otherwise. */
    public static final int BUS_PORT_OFFSET = 10_000;

    public Address withIp(String other) {
        return new Address(other, port, tlsPort, busPort);
    }

    public int clientPort(boolean tls) {
        return tls ? tlsPort : port;
    }

    public boolean sharesBusWith(Address other) {
        return ip.equals(other.ip) && busPort == other.busPort;
    }
}
