package dev.aerie.modules.search.index;

import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.redis.api.bytes.Bytes;

/** Passes a TEXT field's values to the shared {@link TextIndex}, which commits them itself. */
public final class TextFieldIndex extends FieldIndex {
    private final TextIndex text;
    private final int number;
    private final boolean isIndexed;

    TextFieldIndex(Field field, FieldType.Text type, BlockHeap heap, TextIndex text) {
        super(field, heap);
        this.text = text;
        number = text.addField(field, type);
        isIndexed = !field.has(FieldOption.NOINDEX);
    }

    /** Returns the field's position among the TEXT fields. */
    public int getNumber() {
        return number;
    }

    @Override
    void addValue(Bytes value) {
        if (isIndexed) {
            text.stage(number, value);
        }
    }

    @Override
    void clearValues() {}

    @Override
    void commitValues(int document) {}
}
