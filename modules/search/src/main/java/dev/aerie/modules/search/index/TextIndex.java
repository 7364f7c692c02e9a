package dev.aerie.modules.search.index;

import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.schema.IndexDefinition;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.BytesTable;
import dev.aerie.modules.search.storage.LongColumn;
import dev.aerie.modules.search.text.Language;
import dev.aerie.modules.search.text.Phonetics;
import dev.aerie.modules.search.text.Tokenizer;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** The inverted index that all TEXT fields of an index share, as they share their scores. */
public final class TextIndex {
    private static final double STEM_WEIGHT = 0.2;

    /** In {@link #stemCache}: the word is its own stem. A stem's id is stored with 2 added. */
    private static final int NO_STEM = 1;

    /** How the tokens of one field are indexed. */
    private record Analysis(
            int frequency,
            int stemFrequency,
            boolean stems,
            boolean isPhonetic,
            boolean indexesEmpty) {}

    private final IndexDefinition definition;
    private final IndexEnvironment environment;
    private final TermDictionary[] dictionaries;
    private final TokenRecords records;
    private final ContentHashes contentHashes;
    private final List<Analysis> analyses = new ArrayList<>();
    private final BitSet stemmedFields = new BitSet();
    private final BitSet phoneticFields = new BitSet();
    private final BitSet fieldsWithEmpty = new BitSet();

    private final DocumentLengths lengths;

    /** The stem of each word in the default language, once it is known. */
    private final LongColumn stemCache;

    private final Tokenizer tokenizer = new Tokenizer();
    private final TermCounts counts = new TermCounts();
    private final BytesBuilder newRecord = new BytesBuilder();
    private final BytesView value = new BytesView();

    /** The values of the next document, each as its field number, its length and its bytes. */
    private final BytesBuilder stagedValues = new BytesBuilder();

    /** Whether a word can outlive its stem, because not all of its occurrences have that stem. */
    private boolean mayOutliveStem;

    @SuppressWarnings("UnusedVariable") // it keeps the compiler from dropping the prefetches
    private int prefetchSink;

    TextIndex(IndexDefinition definition, BlockHeap heap, IndexEnvironment environment) {
        this.definition = definition;
        this.environment = environment;
        dictionaries =
                Stream.of(TermKind.values())
                        .map(kind -> new TermDictionary(heap, kind == TermKind.WORD))
                        .toArray(TermDictionary[]::new);
        records = new TokenRecords(heap, environment.settings().multiTextSlop());
        contentHashes = new ContentHashes(heap.getMemory());
        lengths = new DocumentLengths(heap.getMemory());
        stemCache = new LongColumn(heap.getMemory());
        mayOutliveStem = definition.rule().languageField() != null;
    }

    public TermDictionary getDictionary(TermKind kind) {
        return dictionaries[kind.ordinal()];
    }

    public TokenRecords getRecords() {
        return records;
    }

    public DocumentLengths getLengths() {
        return lengths;
    }

    /** Returns the numbers of the fields without NOSTEM. The caller must not change the set. */
    public BitSet getStemmedFields() {
        return stemmedFields;
    }

    public BitSet getPhoneticFields() {
        return phoneticFields;
    }

    public BitSet getFieldsWithEmpty() {
        return fieldsWithEmpty;
    }

    /** Adds a field, and returns its number. */
    int addField(Field field, FieldType.Text type) {
        boolean stems = !field.has(FieldOption.NOSTEM);
        mayOutliveStem |= !stems;
        stemmedFields.set(analyses.size(), stems);
        phoneticFields.set(analyses.size(), type.isPhonetic());
        fieldsWithEmpty.set(analyses.size(), field.has(FieldOption.INDEXEMPTY));
        if (field.has(FieldOption.WITHSUFFIXTRIE)) {
            getDictionary(TermKind.WORD).indexSuffixes();
        }
        analyses.add(
                new Analysis(
                        Math.max(1, (int) type.weight()),
                        Math.max(1, (int) (type.weight() * STEM_WEIGHT)),
                        stems,
                        type.isPhonetic(),
                        field.has(FieldOption.INDEXEMPTY)));
        return analyses.size() - 1;
    }

    void clearStaged() {
        stagedValues.clear();
    }

    void stage(int fieldNumber, Bytes text) {
        TokenRecords.appendToken(stagedValues, fieldNumber);
        TokenRecords.appendToken(stagedValues, text.length());
        stagedValues.append(text);
    }

    /** Replaces the text of {@code document} with the staged values. */
    void commit(int document, Language language) {
        int valueBytes = stagedValues.length();
        if (valueBytes > 0) {
            stagedValues.append(Bytes.ofLatin1(language.name()));
        }
        if (!contentHashes.update(document, stagedValues)) {
            return;
        }
        removePostings(document);
        long length = 0;
        newRecord.clear();
        for (int offset = 0; offset < valueBytes; offset += 2 * Integer.BYTES + value.length()) {
            byte[] array = stagedValues.array();
            value.wrap(
                    array,
                    offset + 2 * Integer.BYTES,
                    BlockHeap.getInt(array, offset + Integer.BYTES));
            length += analyzeValue(BlockHeap.getInt(array, offset), language);
        }
        records.set(document, newRecord);
        lengths.set(document, (int) Math.min(length, Integer.MAX_VALUE), addPostings(document));
    }

    private void removePostings(int document) {
        Bytes record = records.get(document);
        for (int i = 0; i < TokenRecords.getLength(record); i++) {
            int token = TokenRecords.getToken(record, i);
            if (token >= 0) {
                TermKind kind = TokenRecords.getKind(token);
                int termId = TokenRecords.getTermId(token);
                boolean isRemoved = getDictionary(kind).removePosting(termId, document);
                if (kind == TermKind.WORD && (isRemoved || mayOutliveStem)) {
                    stemCache.set(termId, 0);
                }
            }
        }
    }

    /** Adds the postings of {@link #counts}, and returns their highest frequency. */
    private int addPostings(int document) {
        for (int i = 0; i < counts.size(); i++) {
            int token = counts.getToken(i);
            prefetchSink +=
                    getDictionary(TokenRecords.getKind(token))
                            .prefetchPostings(TokenRecords.getTermId(token));
        }
        int maxFrequency = 0;
        for (int i = 0; i < counts.size(); i++) {
            int token = counts.getToken(i);
            int payload = counts.getPayload(i);
            maxFrequency = Math.max(maxFrequency, TextPosting.getFrequency(payload));
            getDictionary(TokenRecords.getKind(token))
                    .putPosting(TokenRecords.getTermId(token), document, payload);
        }
        counts.clear();
        return maxFrequency;
    }

    /** Adds the tokens of {@link #value}, and returns its weighted length. */
    private long analyzeValue(int fieldNumber, Language language) {
        Analysis analysis = analyses.get(fieldNumber);
        TermDictionary words = getDictionary(TermKind.WORD);
        TokenRecords.appendToken(newRecord, ~fieldNumber);
        if (value.isEmpty() && analysis.indexesEmpty()) {
            addToken(TermKind.WORD, words.intern(Bytes.EMPTY), fieldNumber, analysis.frequency());
            return analysis.frequency();
        }
        long length = 0;
        for (tokenizer.reset(value); tokenizer.next(); ) {
            Bytes word = tokenizer.getTerm();
            int wordId = words.find(word);
            if (wordId == BytesTable.ABSENT) {
                if (definition.stopWords().contains(word)) {
                    continue;
                }
                wordId = words.intern(word);
            }
            length += analysis.frequency();
            addToken(TermKind.WORD, wordId, fieldNumber, analysis.frequency());
            int stemId = analysis.stems() ? internStem(word, wordId, language) : BytesTable.ABSENT;
            if (stemId != BytesTable.ABSENT) {
                addToken(TermKind.STEM, stemId, fieldNumber, analysis.stemFrequency());
            }
            Bytes code =
                    analysis.isPhonetic()
                                    && word.length()
                                            >= environment.settings().minPhoneticTermLength()
                            ? Phonetics.encode(word)
                            : null;
            if (code != null) {
                addToken(
                        TermKind.PHONETIC_CODE,
                        getDictionary(TermKind.PHONETIC_CODE).intern(code),
                        fieldNumber,
                        analysis.frequency());
            }
        }
        return length;
    }

    /** Returns the id of the stem of {@code word}, or {@code ABSENT} if it is its own stem. */
    private int internStem(Bytes word, int wordId, Language language) {
        boolean isCacheable = language == definition.rule().language();
        int entry = isCacheable ? (int) stemCache.get(wordId) : 0;
        if (entry == 0) {
            Bytes stem =
                    word.length() < environment.settings().minStemLength()
                            ? word
                            : environment.stemmer().findStem(word, language);
            entry =
                    stem.equals(word)
                            ? NO_STEM
                            : getDictionary(TermKind.STEM).intern(stem) + NO_STEM + 1;
            if (isCacheable) {
                stemCache.set(wordId, entry);
            }
        }
        return entry == NO_STEM ? BytesTable.ABSENT : entry - NO_STEM - 1;
    }

    private void addToken(TermKind kind, int termId, int fieldNumber, int frequency) {
        int token = TokenRecords.createToken(kind, termId);
        TokenRecords.appendToken(newRecord, token);
        counts.add(token, fieldNumber, frequency);
    }
}
