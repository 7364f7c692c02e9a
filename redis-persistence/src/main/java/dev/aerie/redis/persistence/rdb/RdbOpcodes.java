package dev.aerie.redis.persistence.rdb;

/** The first byte of each record of an RDB file that is not a key. */
final class RdbOpcodes {
    static final int KEY_NO_EVICT = 241;
    static final int VALKEY_INLINE_COMMAND = 242;
    static final int VALKEY_SLOT_IMPORT = 243;
    static final int KEY_METADATA = 243;
    static final int SLOT_INFO = 244;
    static final int FUNCTION = 245;
    static final int IDLE = 248;
    static final int FREQUENCY = 249;
    static final int AUX = 250;
    static final int RESIZE_DB = 251;
    static final int EXPIRE_TIME_MILLIS = 252;
    static final int EXPIRE_TIME_SECONDS = 253;
    static final int SELECT_DB = 254;
    static final int EOF = 255;

    private RdbOpcodes() {}
}
