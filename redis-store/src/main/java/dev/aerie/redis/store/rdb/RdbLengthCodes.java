package dev.aerie.redis.store.rdb;

/** The first byte of an RDB length, or of a string that has a special encoding instead. */
final class RdbLengthCodes {
    static final int LENGTH14 = 0x40;
    static final int LENGTH32 = 0x80;
    static final int LENGTH64 = 0x81;

    static final int INT8 = 0xc0;
    static final int INT16 = 0xc1;
    static final int INT32 = 0xc2;
    static final int LZF = 0xc3;

    private RdbLengthCodes() {}
}
