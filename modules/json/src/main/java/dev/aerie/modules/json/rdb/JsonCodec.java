package dev.aerie.modules.json.rdb;

import dev.aerie.modules.json.document.Encoding;
import dev.aerie.modules.json.text.JsonParser;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbSaver;
import java.util.function.BooleanSupplier;

/**
 * The RDB encoding of {@code ReJSON-RL}. It saves version 3, one string of JSON text, which every
 * RedisJSON since 2.0 and valkey-json read, and loads every version that RedisJSON has written.
 */
public final class JsonCodec implements BlockCodec {
    /**
     * Older releases of RedisJSON, and valkey-json, store documents deeper than a command may
     * create.
     */
    static final int MAX_LOADED_DEPTH = 512;

    private static final int TREE = 0;
    private static final int TEXT_WITH_INDEX_NAMES = 2;
    private static final int TEXT = 3;
    private static final int CBOR = 4;

    private final BooleanSupplier limitsDepth;

    /** {@code limitsDepth} returns whether loading applies the depth limit of commands. */
    public JsonCodec(BooleanSupplier limitsDepth) {
        this.limitsDepth = limitsDepth;
    }

    @Override
    public int encodingVersion() {
        return TEXT;
    }

    @Override
    public int maxLoadableVersion() {
        return CBOR;
    }

    @Override
    public RdbSaver createSaver(Blocks document) {
        return new TextSaver(document);
    }

    @Override
    public Loader createLoader(int encodingVersion) {
        int depthLimit = limitsDepth.getAsBoolean() ? Encoding.MAX_DEPTH : MAX_LOADED_DEPTH;
        return new DocumentLoader(
                depthLimit,
                builder ->
                        switch (encodingVersion) {
                            case TREE -> new TreeReader(builder);
                            case TEXT_WITH_INDEX_NAMES ->
                                    skipIndexNamesAfter(
                                            new StringFieldReader(new JsonParser(builder)));
                            case TEXT -> new StringFieldReader(new JsonParser(builder));
                            case CBOR -> new StringFieldReader(new CborParser(builder));
                            default ->
                                    throw new IllegalArgumentException(
                                            "RedisJSON has no encoding version " + encodingVersion);
                        });
    }

    /** In version 2, a count follows the text, and then two strings unless it is 0. */
    private static FieldReader skipIndexNamesAfter(FieldReader textReader) {
        return new FieldReader() {
            private boolean hasText;

            @Override
            public boolean readSlice(RdbFieldInput in) {
                hasText = hasText || textReader.readSlice(in);
                if (!hasText || !in.request(3)) {
                    return false;
                }
                if (in.readUnsigned() != 0) {
                    var _ = in.readString();
                    var _ = in.readString();
                }
                return true;
            }
        };
    }
}
