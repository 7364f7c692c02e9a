package dev.aerie.redis.cluster.wire;

/** The bits by which a message describes a node. */
public final class NodeFlags {
    public static final int PRIMARY = 1;
    public static final int REPLICA = 2;
    public static final int SUSPECTED = 4;
    public static final int FAILED = 8;
    public static final int MYSELF = 16;
    public static final int HANDSHAKE = 32;
    public static final int NO_ADDRESS = 64;
    public static final int NO_FAILOVER = 512;

    private NodeFlags() {}
}
