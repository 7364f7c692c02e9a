package dev.aerie.modules.search.execution;

/** Up to a few hundred matches with their scores, which tight loops fill and filter. */
public final class MatchBatch {
    private static final int MAX_CAPACITY = 256;

    final int[] documents;
    final double[] scores;

    /** Scratch space for the postings of {@link #documents}. */
    final int[] payloads;

    int size;

    MatchBatch(long expectedCount) {
        int capacity = Math.clamp(expectedCount + 1, 8, MAX_CAPACITY);
        documents = new int[capacity];
        scores = new double[capacity];
        payloads = new int[capacity];
    }

    public int size() {
        return size;
    }

    public int getDocument(int index) {
        return documents[index];
    }

    public double getScore(int index) {
        return scores[index];
    }

    boolean isFull() {
        return size == documents.length;
    }

    void add(int document, double score) {
        documents[size] = document;
        scores[size++] = score;
    }
}
