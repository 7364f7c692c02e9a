package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.DocumentLengths;
import dev.aerie.modules.search.index.DocumentTable;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.modules.search.index.TextPosting;
import dev.aerie.modules.search.query.QueryOptions;
import dev.aerie.modules.search.query.Scorer;
import dev.aerie.modules.search.schema.IndexOption;
import dev.aerie.modules.search.schema.KeyRule;
import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** One query's scoring function, with the statistics of the index at its start. */
final class Scoring {
    private static final double K1 = 1.2f;
    private static final double B = 0.75;
    private static final double LEGACY_B = 0.5;

    private final Scorer scorer;
    private final boolean isEnabled;
    private final boolean isStandardBm25;
    private final boolean countsFrequencies;
    private final DocumentLengths lengths;
    private final DocumentTable documents;
    private final KeyRule rule;
    private final QueryOptions options;
    private final int documentCount;
    private final double averageLength;

    /** BM25's length normalization is {@code baseNorm + normPerWord * length}. */
    private final double baseNorm;

    private final double normPerWord;

    /** Unless {@code isEnabled}, every score is 0. */
    Scoring(SearchIndex index, QueryOptions options, boolean isEnabled) {
        this.options = options;
        this.isEnabled = isEnabled;
        scorer = options.getScorer();
        isStandardBm25 =
                scorer == Scorer.BM25STD
                        || scorer == Scorer.BM25STD_NORM
                        || scorer == Scorer.BM25STD_TANH;
        countsFrequencies = !index.getDefinition().has(IndexOption.NOFREQS);
        lengths = index.getText().getLengths();
        documents = index.getDocuments();
        rule = index.getDefinition().rule();
        documentCount = documents.size();
        averageLength = (double) lengths.getTotalLength() / Math.max(1, documentCount);
        baseNorm = averageLength == 0 ? K1 : K1 * (1 - B);
        normPerWord = averageLength == 0 ? 0 : K1 * B / averageLength;
    }

    boolean isEnabled() {
        return isEnabled;
    }

    /** Returns whether a union has its best child's score, rather than their sum. */
    boolean takesMaximum() {
        return scorer == Scorer.DISMAX;
    }

    /** Returns whether a score is divided by the distance between the matched words. */
    boolean dividesBySlop() {
        return isEnabled
                && (scorer == Scorer.TFIDF
                        || scorer == Scorer.TFIDF_DOCNORM
                        || scorer == Scorer.BM25);
    }

    /** Returns the inverse document frequency of a term that {@code termDocuments} have. */
    double getIdf(int termDocuments) {
        if (isStandardBm25) {
            return Math.log(
                    1 + (Math.max(0, documentCount - termDocuments) + 0.5) / (termDocuments + 0.5));
        }
        return scorer == Scorer.DISMAX
                ? 1
                : Math.getExponent(1 + (documentCount + 1.0) / Math.max(1, termDocuments));
    }

    /** Returns a term's share of a score. {@code weight} includes its IDF. */
    double scoreTerm(double weight, int frequency, int document) {
        if (!isEnabled) {
            return 0;
        }
        double count = countsFrequencies ? frequency : 1;
        if (isStandardBm25) {
            return scoreBm25(weight, count, lengths.getLength(document));
        }
        return scorer == Scorer.BM25
                ? weight * count / (count + K1 * (1 - LEGACY_B + LEGACY_B * averageLength))
                : weight * count;
    }

    /** Sets the scores of {@code batch} to a term's shares, by the frequencies in its payloads. */
    void scoreTerms(double weight, MatchBatch batch) {
        int[] matches = batch.documents;
        int[] payloads = batch.payloads;
        double[] scores = batch.scores;
        if (!(isEnabled && isStandardBm25 && countsFrequencies)) {
            for (int i = 0; i < batch.size; i++) {
                scores[i] = scoreTerm(weight, TextPosting.getFrequency(payloads[i]), matches[i]);
            }
            return;
        }
        // In separate loops the cache misses overlap, and so do the divisions.
        lengths.readLengths(matches, batch.size, scores);
        for (int i = 0; i < batch.size; i++) {
            scores[i] = scoreBm25(weight, TextPosting.getFrequency(payloads[i]), scores[i]);
        }
    }

    private double scoreBm25(double weight, double frequency, double length) {
        return weight * (K1 + 1) * frequency / (frequency + baseNorm + normPerWord * length);
    }

    /** Returns the share of a condition without terms, such as a numeric range. */
    double scoreCondition(double weight) {
        return isStandardBm25 ? 0 : scoreTerm(weight, 1, 0);
    }

    /** Turns the sums of shares in {@code batch} into final scores. */
    void finish(MatchBatch batch) {
        boolean isIdentity =
                (scorer == Scorer.BM25STD || scorer == Scorer.BM25STD_NORM)
                        && rule.scoreField() == null
                        && rule.score() == 1;
        for (int i = 0; isEnabled && !isIdentity && i < batch.size; i++) {
            batch.scores[i] = finish(batch.scores[i], batch.documents[i]);
        }
    }

    private double finish(double sum, int document) {
        double documentScore = documents.getScore(document);
        return switch (scorer) {
            case BM25STD, BM25STD_NORM, BM25 -> sum * documentScore;
            case BM25STD_TANH -> Math.tanh(sum * documentScore / options.getTanhFactor());
            case TFIDF -> normalize(sum * documentScore, lengths.getMaxFrequency(document));
            case TFIDF_DOCNORM -> normalize(sum * documentScore, lengths.getLength(document));
            case DISMAX -> sum;
            case DOCSCORE -> documentScore;
            case HAMMING -> scorePayloads(documents.getPayload(document), options.getPayload());
        };
    }

    private static double normalize(double score, int norm) {
        return norm == 0 ? 0 : score / norm;
    }

    private static double scorePayloads(@Nullable Bytes first, @Nullable Bytes second) {
        if (first == null
                || second == null
                || first.isEmpty()
                || first.length() != second.length()) {
            return 0;
        }
        long distance = 0;
        for (int i = 0; i < first.length(); i++) {
            distance += Integer.bitCount((first.byteAt(i) ^ second.byteAt(i)) & 0xff);
        }
        return 1.0 / (double) (distance + 1);
    }
}
