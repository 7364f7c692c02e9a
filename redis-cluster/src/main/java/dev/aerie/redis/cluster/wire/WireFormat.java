package dev.aerie.redis.cluster.wire;

import dev.aerie.redis.store.key.HashSlots;

/** The sizes and numbers of the bus's format, which is big-endian throughout. */
final class WireFormat {
    static final int SIGNATURE = 0x52436d62; // "RCmb"
    static final int VERSION = 1;

    static final int HEADER_BYTES = 2256;
    static final int RESERVED_HEADER_BYTES = 30;
    static final int GOSSIP_ENTRY_BYTES = 104;
    static final int IP_BYTES = NodeNames.MAX_IP_LENGTH + 1;
    static final int BITMAP_BYTES = HashSlots.COUNT / Byte.SIZE;

    // The bits of the header's first byte of message flags.
    static final int PAUSED = 1;
    static final int FORCED = 2;
    static final int HAS_EXTENSIONS = 4;

    /** An extension's length, type and padding. Its whole length is a multiple of this too. */
    static final int EXTENSION_HEAD_BYTES = 8;

    // The types of extension.
    static final int HOSTNAME = 0;
    static final int NODE_NAME = 1;
    static final int BAN = 2;
    static final int SHARD = 3;
    static final int INTERNAL_SECRET = 4;

    private WireFormat() {}
}
