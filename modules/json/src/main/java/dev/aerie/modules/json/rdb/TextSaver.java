package dev.aerie.modules.json.rdb;

import dev.aerie.modules.json.document.Buffer;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.text.JsonWriter;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.api.type.RdbSaver;

/**
 * Saves a document as one string of JSON text. The string's length precedes it, so a document that
 * takes more than one slice is printed twice: first to be measured, and then to be written.
 */
final class TextSaver implements RdbSaver {
    private static final int SLICE_BYTES = 128 * 1024;

    private final Buffer text = new Buffer();
    private final JsonWriter writer = new JsonWriter(text);
    private final Node root;
    private long measuredBytes;
    private boolean isMeasuring = true;

    TextSaver(Blocks document) {
        root = Node.readRoot(document);
        writer.start(root);
    }

    @Override
    public boolean saveSlice(RdbFieldOutput out) {
        boolean isPrinted = writer.resume(SLICE_BYTES);
        boolean isSaved = isPrinted;
        if (!isMeasuring) {
            out.writeStringPiece(text);
        } else if (isPrinted && measuredBytes == 0) {
            out.writeString(text);
        } else {
            measuredBytes += text.length();
            isSaved = false;
        }
        text.setLength(0);
        if (isPrinted && !isSaved) {
            isMeasuring = false;
            out.beginString(measuredBytes);
            writer.start(root);
        }
        return isSaved;
    }
}
