package dev.aerie.modules.search.benchmark;

import java.util.SplittableRandom;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Seeded documents and queries. Each query has about the same number of matches at any corpus size.
 */
final class Corpus {
    static final int WORDS_PER_DOCUMENT = 12;
    static final int MATCH_COUNT = 1_000;
    private static final int VOCABULARY_SIZE = 50_000;

    /** One document: the number of its key, a tag, a price and words with a Zipf distribution. */
    record Product(int id, String tag, int price, String text) {
        String getKey() {
            return "doc:" + id;
        }
    }

    /** The conjunction of the parts that are present. A negative {@code maxPrice} is absent. */
    record Search(@Nullable String tag, @Nullable String word, int minPrice, int maxPrice) {}

    /** The kinds of query. */
    enum Kind {
        TAG,
        NUMERIC,
        TERM,
        FREQUENT_TERM,
        TAG_AND_NUMERIC,
        TERM_AND_TAG
    }

    private final int size;
    private final SplittableRandom random = new SplittableRandom(1);

    Corpus(int size) {
        this.size = size;
    }

    Product createProduct(int id) {
        var text = new StringJoiner(" ");
        for (int i = 0; i < WORDS_PER_DOCUMENT; i++) {
            text.add("w" + (int) Math.pow(VOCABULARY_SIZE, random.nextDouble()));
        }
        return new Product(id, drawTag(), random.nextInt(size), text.toString());
    }

    Product createReplacement() {
        return createProduct(random.nextInt(size));
    }

    Search createSearch(Kind kind) {
        int price = random.nextInt(size * 9 / 10);
        return switch (kind) {
            case TAG -> new Search(drawTag(), null, 0, -1);
            case NUMERIC -> new Search(null, null, price, price + MATCH_COUNT - 1);
            case TERM -> new Search(null, drawWord(MATCH_COUNT), 0, -1);
            case FREQUENT_TERM -> new Search(null, drawWord(size / 20), 0, -1);
            case TAG_AND_NUMERIC -> new Search(drawTag(), null, price, price + size / 10);
            case TERM_AND_TAG -> new Search(drawTag(), drawWord(size / 20), 0, -1);
        };
    }

    private String drawTag() {
        return "t" + random.nextInt(size / MATCH_COUNT);
    }

    /** Draws a word that about {@code documentCount} documents have. */
    private String drawWord(int documentCount) {
        double rank =
                (double) size * WORDS_PER_DOCUMENT / Math.log(VOCABULARY_SIZE) / documentCount;
        return "w" + (int) (rank * random.nextDouble(0.7, 1.4));
    }
}
