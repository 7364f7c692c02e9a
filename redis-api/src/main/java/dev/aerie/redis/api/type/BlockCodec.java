package dev.aerie.redis.api.type;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The serialization of an off-heap type. The store itself copies, frees, counts and relocates the
 * blocks, and gives a saver a frozen view of them, which is readable during the saver's slices.
 */
public non-sealed interface BlockCodec extends TypeCodec<Blocks> {
    /** The state of one resumable load. */
    @FunctionalInterface
    interface Loader {
        /**
         * Reads fields into {@code blocks}, which at first has only an empty root, and returns
         * whether the value is complete. Any exception rejects the input.
         */
        boolean loadSlice(RdbFieldInput in, MutableBlocks blocks);
    }

    /**
     * Starts to load one value. The input may come from a client, through RESTORE, so the loader
     * must validate it, and should allocate only for data that has arrived.
     */
    Loader createLoader(int encodingVersion);

    /**
     * Runs after RENAME has moved {@code value} from {@code oldKey} to {@code newKey}, so that
     * values which refer to each other by key can follow.
     *
     * @param openKey returns the value of another key in the same database, or null unless that key
     *     holds this type. All blocks are valid until this method returns.
     */
    default void onRename(
            MutableBlocks value,
            Bytes oldKey,
            Bytes newKey,
            Function<Bytes, @Nullable MutableBlocks> openKey) {}

    /** Removes from {@code copy} what COPY must not duplicate, such as references to other keys. */
    default void onCopy(MutableBlocks copy) {}
}
