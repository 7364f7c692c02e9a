package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Function;
import java.util.function.Predicate;

/** Feeds encoded bytes to a decoder a few at a time, as a socket may. */
public final class ChunkedInput {
    private final RdbInput in = new RdbInput();
    private final ByteArrayInputStream source;
    private final int chunkBytes;

    public ChunkedInput(Bytes encoded, int chunkBytes) {
        this.source = new ByteArrayInputStream(encoded.toArray());
        this.chunkBytes = chunkBytes;
    }

    /** Repeats {@code step} with more input until that suffices, and returns its result. */
    public <T> T retry(Function<RdbInput, T> step) {
        while (true) {
            try {
                T result = step.apply(in);
                in.commit();
                return result;
            } catch (RdbException e) {
                if (!e.equals(RdbException.INCOMPLETE) || source.available() == 0) {
                    throw e;
                }
                in.rewind();
                fill();
            }
        }
    }

    /** Runs {@code step} until it returns true, which must consume all input. */
    public void decodeAll(Predicate<RdbInput> step) {
        while (!retry(step::test)) {}
        assertThat(source.available() + in.available()).as("unread bytes").isZero();
    }

    private void fill() {
        try {
            in.fill((into, offset, length) ->
                    source.read(into, offset, Math.min(length, chunkBytes)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
