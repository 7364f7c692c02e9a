package dev.aerie.redis.protocol;

/** Receives the arguments of a request as ranges of an array, without copying. */
public interface ArgumentSink {
    void clear();

    void add(byte[] array, int offset, int length);

    /** Called after the arguments of an inline request, with the length of its line. */
    default void setInlineBytes(int byteCount) {}
}
