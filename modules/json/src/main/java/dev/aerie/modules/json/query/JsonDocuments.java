package dev.aerie.modules.json.query;

import dev.aerie.modules.json.rdb.JsonCodec;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;

/** The value type of JSON documents, for modules that read them. */
public final class JsonDocuments {
    /** The type of a key that holds a document. Only the JSON commands may write to one. */
    public static final Type<BlockValue> TYPE =
            Type.ofBlocks("ReJSON-RL", new JsonCodec(() -> false));

    private JsonDocuments() {}
}
