package dev.aerie.redis.api.type;

import org.jspecify.annotations.Nullable;

/**
 * The serialization of a module's type, in Redis's module RDB encoding. These methods and the
 * objects that they create run inside the store's own operations, so they must not call the server.
 *
 * @param <V> the read-only representation of a value
 */
public sealed interface TypeCodec<V> permits BlockCodec, ObjectCodec {
    /** The highest encoding version that RDB can express. */
    int MAX_ENCODING_VERSION = 1023;

    /** The version of the saved format. */
    int encodingVersion();

    /**
     * The highest version that can be loaded. It is above {@link #encodingVersion} for a type that
     * saves an older format, which more servers read.
     */
    default int maxLoadableVersion() {
        return encodingVersion();
    }

    /** Starts to save {@code value}, which stays unchanged until the saver has finished. */
    RdbSaver createSaver(V value);

    /** Starts to rewrite {@code value} as commands, or returns null to have RESTORE used. */
    default @Nullable AofRewriter createRewriter(V value) {
        return null;
    }

    /**
     * Adds the content of {@code value} to {@code digest}, or returns false to have its saved
     * fields used. Override it if equal values can be saved differently.
     */
    default boolean digest(V value, Digest digest) {
        return false;
    }
}
