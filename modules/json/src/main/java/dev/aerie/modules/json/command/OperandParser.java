package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.DocumentBuilder;
import dev.aerie.modules.json.document.Encoding;
import dev.aerie.modules.json.document.FloatType;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.query.JsonDocuments;
import dev.aerie.modules.json.text.BsonParser;
import dev.aerie.modules.json.text.JsonParser;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.value.BlockValue;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Parses the JSON arguments of a command. What does not fit inline goes to a scratch value, so an
 * invalid argument leaves the key untouched. A result is valid until the next call.
 */
final class OperandParser {
    private final Supplier<Db> dbSupplier;
    private final DocumentBuilder builder = new DocumentBuilder(this::getScratch);
    private final JsonParser parser = new JsonParser(builder);
    private @Nullable BlockValue scratch;
    private boolean isUsed;

    OperandParser(Supplier<Db> dbSupplier) {
        this.dbSupplier = dbSupplier;
    }

    /** {@code floatType} is the precision of number arrays, or null to keep them exact. */
    Node parse(Bytes json, @Nullable FloatType floatType) {
        reset(floatType);
        parser.parse(json);
        return builder.getValue();
    }

    /** As {@link #parse}, for the commands whose syntax errors have the code {@code ERR}. */
    Node parseWithErrorCode(Bytes json) {
        try {
            return parse(json, null);
        } catch (CommandException e) {
            throw e.reply().equals(JsonParser.INVALID_UTF8) ? e : Errors.of(e.reply());
        }
    }

    Node parseBson(Bytes bson, @Nullable FloatType floatType) {
        reset(floatType);
        BsonParser.parse(bson, builder);
        return builder.getValue();
    }

    /** Parses the arguments from {@code firstIndex} on, of which there must be at least one. */
    List<Node> parseAll(Call call, int firstIndex) {
        reset(null);
        parser.parse(JsonErrors.requireArgument(call, firstIndex));
        for (int i = firstIndex + 1; i < call.count(); i++) {
            parser.parse(call.arg(i));
        }
        return builder.getValues();
    }

    /**
     * Returns whether what was last parsed would nest too deeply below {@code parentCount}
     * containers.
     */
    boolean isTooDeep(int parentCount) {
        return parentCount + builder.getMaxDepth() > Encoding.MAX_DEPTH;
    }

    private void reset(@Nullable FloatType floatType) {
        close();
        builder.reset(Encoding.MAX_DEPTH, floatType);
        isUsed = true;
    }

    private MutableBlocks getScratch() {
        BlockValue blocks = scratch;
        if (blocks == null) {
            blocks = dbSupplier.get().scratch(JsonDocuments.TYPE);
            scratch = blocks;
            blocks.create(0);
        }
        return blocks;
    }

    /** Frees the scratch value, and releases what refers to the request. */
    void close() {
        if (isUsed) {
            isUsed = false;
            builder.reset(Encoding.MAX_DEPTH, null);
        }
        if (scratch != null) {
            scratch.close();
            scratch = null;
        }
    }
}
