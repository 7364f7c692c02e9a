package dev.aerie.redis.api;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBatch;
import dev.aerie.redis.api.bytes.BytesView;

/**
 * A protocol-independent reply writer, so that one handler serves RESP2, RESP3 and scripts. An
 * aggregate starts with its size, and its elements follow.
 */
public interface Reply {
    /** For the few replies whose shape, not only whose encoding, differs between the protocols. */
    boolean isResp3();

    void ok();

    /** A simple string. Each character is one byte, and line breaks are replaced by spaces. */
    void status(String text);

    /** As {@link #status(String)}, without a string to allocate. */
    default void status(Bytes text) {
        status(text.toLatin1());
    }

    /**
     * An error that starts with its code. Each character stands for one byte (see {@link
     * dev.aerie.redis.api.bytes.Bytes#toLatin1}), and line breaks become spaces.
     */
    void error(String text);

    void integer(long number);

    /** The integer 1 or 0, in both protocols. */
    default void oneIf(boolean condition) {
        integer(condition ? 1 : 0);
    }

    /** A RESP3 boolean; 1 or 0 in RESP2. */
    void bool(boolean value);

    /** A RESP3 double; a string in RESP2. */
    void number(double number);

    /** A preformatted number: a RESP3 double; a string in RESP2. */
    void number(ByteSource digits);

    /** A RESP3 big number; a string in RESP2. */
    void bigNumber(ByteSource digits);

    void bulk(ByteSource bytes);

    /** Each string of {@code batch}, as if by {@link #bulk(ByteSource)}. */
    default void bulks(BytesBatch batch) {
        var view = new BytesView();
        for (int i = 0; i < batch.getCount(); i++) {
            bulk(view.wrap(batch.getArray(), batch.getOffset(i), batch.getLength(i)));
        }
    }

    /** The text in UTF-8. */
    void bulk(String text);

    /** A string that holds the number in decimal. */
    void bulk(long number);

    /** A RESP3 verbatim string with a three-letter {@code format} such as {@code txt}. */
    void verbatim(String format, ByteSource text);

    /** The null bulk string. */
    void nullValue();

    /** The null array. */
    void nullArray();

    void array(long size);

    /** A RESP3 set; an array in RESP2. */
    void set(long size);

    /** A RESP3 map; a flat array in RESP2. */
    void map(long pairs);

    /** Starts an aggregate whose size is not known yet. One of the {@code end} methods ends it. */
    void begin();

    void endArray(long size);

    void endSet(long size);

    void endMap(long pairs);
}
