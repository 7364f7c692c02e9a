package dev.aerie.modules.search.index;

import dev.aerie.modules.json.query.JsonMatch;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.modules.search.storage.MultiValueColumn;
import dev.aerie.modules.search.text.CaseFolding;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;

/** The tags of one field, and the ids of each document's tags. */
public final class TagFieldIndex extends FieldIndex {
    private final byte separator;
    private final boolean isIndexed;
    private final boolean isCaseSensitive;
    private final boolean indexesEmpty;
    private final TermDictionary tags;
    private final MultiValueColumn tagIds;
    private final BytesBuilder stagedTags = new BytesBuilder();
    private final LongList stagedEnds = new LongList();
    private final LongList newIds = new LongList();
    private final BytesView view = new BytesView();

    TagFieldIndex(Field field, FieldType.Tag type, BlockHeap heap) {
        super(field, heap);
        separator = type.separator();
        isIndexed = !field.has(FieldOption.NOINDEX);
        isCaseSensitive = field.has(FieldOption.CASESENSITIVE);
        indexesEmpty = field.has(FieldOption.INDEXEMPTY);
        tags = new TermDictionary(heap, true);
        tagIds = new MultiValueColumn(heap);
        if (field.has(FieldOption.WITHSUFFIXTRIE)) {
            tags.indexSuffixes();
        }
    }

    /** Returns {@code tag} in the letter case of the stored tags. */
    public Bytes normalize(Bytes tag) {
        return isCaseSensitive ? tag : CaseFolding.toLowerCase(tag);
    }

    public TermDictionary getTags() {
        return tags;
    }

    @Override
    void stageJsonScalar(JsonMatch scalar) {
        if (scalar.getKind() == JsonMatch.Kind.BOOLEAN) {
            stageString(scalar.toJson());
        } else {
            super.stageJsonScalar(scalar);
        }
    }

    @Override
    void addValue(Bytes value) {
        if (separator == FieldType.Tag.NO_SEPARATOR) {
            addTag(value);
            return;
        }
        for (int start = 0; start <= value.length(); ) {
            int separatorIndex = value.indexOf((char) separator, start);
            int next = (separatorIndex < 0 ? value.length() : separatorIndex) + 1;
            int end = next - 1;
            while (start < end && isSpace(value.byteAt(start))) {
                start++;
            }
            while (end > start && isSpace(value.byteAt(end - 1))) {
                end--;
            }
            addTag(view.wrap(value.array(), value.offset() + start, end - start));
            start = next;
        }
    }

    private static boolean isSpace(byte symbol) {
        return symbol == ' ' || (symbol >= '\t' && symbol <= '\r');
    }

    private void addTag(Bytes tag) {
        if (isIndexed && (indexesEmpty || !tag.isEmpty())) {
            stagedEnds.add(
                    (isCaseSensitive
                                    ? stagedTags.append(tag)
                                    : CaseFolding.appendLowerCase(tag, stagedTags))
                            .length());
        }
    }

    @Override
    void clearValues() {
        stagedTags.clear();
        stagedEnds.clear();
    }

    @Override
    void commitValues(int document) {
        newIds.clear();
        int start = 0;
        for (int i = 0; i < stagedEnds.size(); i++) {
            int end = (int) stagedEnds.get(i);
            newIds.add(tags.intern(view.wrap(stagedTags.array(), start, end - start)));
            start = end;
        }
        newIds.sortDistinct();
        if (tagIds.hasValues(document, newIds)) {
            return;
        }
        for (int i = 0; i < newIds.size(); i++) {
            tags.putPosting((int) newIds.get(i), document, TextPosting.SINGLE_OCCURRENCE);
        }
        for (int i = tagIds.getCount(document) - 1; i >= 0; i--) {
            if (!newIds.containsSorted(tagIds.get(document, i))) {
                var _ = tags.removePosting((int) tagIds.get(document, i), document);
            }
        }
        tagIds.set(document, newIds);
    }
}
