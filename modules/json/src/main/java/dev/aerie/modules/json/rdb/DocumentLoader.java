package dev.aerie.modules.json.rdb;

import dev.aerie.modules.json.document.DocumentBuilder;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds a document directly in the blocks of the key that is being loaded. */
final class DocumentLoader implements BlockCodec.Loader {
    private final DocumentBuilder builder;
    private final FieldReader reader;
    private @Nullable MutableBlocks sliceBlocks;

    DocumentLoader(int depthLimit, Function<DocumentBuilder, FieldReader> readerFactory) {
        builder = new DocumentBuilder(() -> Objects.requireNonNull(sliceBlocks));
        builder.reset(depthLimit, null);
        reader = readerFactory.apply(builder);
    }

    @Override
    public boolean loadSlice(RdbFieldInput in, MutableBlocks blocks) {
        sliceBlocks = blocks;
        if (!reader.readSlice(in)) {
            return false;
        }
        blocks.resize(Blocks.ROOT, builder.getEncoding().length());
        blocks.putBytes(Blocks.ROOT, 0, builder.getEncoding());
        return true;
    }
}
