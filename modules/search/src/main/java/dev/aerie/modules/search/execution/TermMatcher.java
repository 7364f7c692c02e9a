package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.TermDictionary;
import dev.aerie.modules.search.index.TermKind;
import dev.aerie.modules.search.index.TextPosting;
import dev.aerie.modules.search.index.TokenRecords;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.modules.search.storage.PostingCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The documents of one term, tag or missing field. */
final class TermMatcher extends Matcher {
    /** A document is matched without a pause. This is about 100 ms of reading its positions. */
    private static final long MAX_OVERRUN_UNITS = 20_000_000;

    private final TermDictionary dictionary;
    private final Bytes term;
    private final PostingCursor cursor = new PostingCursor();
    private final Scoring scoring;
    private final int cost;
    private final double idf;
    private final double weight;

    /** Null outside of text fields. */
    private final @Nullable TermKind kind;

    private final @Nullable BitSet fields;

    /** A posting must have one of these bits, and with one of {@link #certainBits} it matches. */
    private final int possibleBits;

    private final int certainBits;
    private long dictionaryVersion;
    private int termId;
    private int lastTarget;

    /** Creates the matcher of a term outside of text fields. */
    TermMatcher(Evaluation evaluation, TermDictionary dictionary, Bytes term, double weight) {
        this(evaluation, dictionary, term, weight, null, null);
    }

    /**
     * Creates the matcher of a text term in the numbered {@code fields}, or in all if that is null.
     */
    TermMatcher(
            Evaluation evaluation,
            TermKind kind,
            Bytes term,
            double weight,
            @Nullable BitSet fields) {
        this(
                evaluation,
                evaluation.index.getText().getDictionary(kind),
                term,
                weight,
                kind,
                fields);
    }

    private TermMatcher(
            Evaluation evaluation,
            TermDictionary dictionary,
            Bytes term,
            double weight,
            @Nullable TermKind kind,
            @Nullable BitSet fields) {
        super(evaluation);
        this.dictionary = dictionary;
        this.term = term;
        this.kind = kind;
        this.fields = fields;
        scoring = evaluation.scoring;
        possibleBits = fields == null ? -1 : TextPosting.getFieldBits(fields);
        certainBits =
                fields == null
                        ? -1
                        : possibleBits & ~TextPosting.getFieldBit(TextPosting.FIRST_SHARED_FIELD);
        findTerm();
        cost = dictionary.getDocumentCount(termId);
        idf = scoring.getIdf(cost);
        this.weight = weight * idf;
    }

    @Override
    long getCost() {
        return cost;
    }

    @Override
    int seek(int target) {
        int document = findPosting(target);
        return document == target && !isInFields(document, cursor.getPayload())
                ? target + 1
                : document;
    }

    @Override
    boolean matches(int document) {
        return seek(document) == document;
    }

    @Override
    double score(int document) {
        return scoring.scoreTerm(weight, TextPosting.getFrequency(cursor.getPayload()), document);
    }

    @Override
    int fill(MatchBatch batch, int from) {
        if (!filtersQuickly()) {
            return super.fill(batch, from);
        }
        if (findPosting(from) == END) {
            return END;
        }
        int count = cursor.read(batch.documents, batch.payloads);
        lastTarget = batch.documents[count - 1];
        batch.size = fields == null ? count : 0;
        for (int i = 0; fields != null && i < count; i++) {
            int payload = batch.payloads[i];
            batch.documents[batch.size] = batch.documents[i];
            batch.payloads[batch.size] = payload;
            batch.size += (payload & certainBits) != 0 ? 1 : 0;
        }
        scoring.scoreTerms(weight, batch);
        evaluation.budget.spend(count);
        return lastTarget + 1;
    }

    @Override
    void filter(MatchBatch batch) {
        int count = batch.size;
        batch.size = 0;
        for (int i = 0; i < count; i++) {
            int document = batch.documents[i];
            if (findPosting(document) == document && isInFields(document, cursor.getPayload())) {
                batch.add(document, batch.scores[i] + score(document));
            }
        }
    }

    @Override
    boolean filtersQuickly() {
        return possibleBits == certainBits;
    }

    @Override
    void collectPositions(int document, LongList positions) {
        if (kind != null) {
            TokenRecords records = evaluation.index.getText().getRecords();
            records.collectPositions(document, kind, termId, fields, positions);
            if (!evaluation.budget.spend(records.getTokenCount(document) / 4)
                    && evaluation.budget.getOverrunUnits() > MAX_OVERRUN_UNITS) {
                throw SearchError.LIMIT_OVER.create(
                        "Query has too many phrase terms for a document of "
                                + records.getTokenCount(document)
                                + " tokens");
            }
        }
    }

    @Override
    void collectTerms(int document, List<MatchedTerm> terms) {
        if (kind != null) {
            terms.add(new MatchedTerm(kind, term, fields, idf));
        }
    }

    private int findPosting(int target) {
        if (dictionaryVersion != dictionary.getVersion()) {
            findTerm();
        } else if (target < lastTarget) {
            dictionary.openPostings(termId, cursor);
        }
        lastTarget = target;
        return cursor.seek(target);
    }

    /** Looks the term up by its text, since its id may have gone to another term. */
    private void findTerm() {
        termId = dictionary.find(term);
        dictionaryVersion = dictionary.getVersion();
        dictionary.openPostings(termId, cursor);
    }

    private boolean isInFields(int document, int payload) {
        if ((payload & certainBits) != 0 || (payload & possibleBits) == 0) {
            return (payload & certainBits) != 0;
        }
        var positions = new LongList();
        collectPositions(document, positions);
        return positions.size() > 0;
    }
}
