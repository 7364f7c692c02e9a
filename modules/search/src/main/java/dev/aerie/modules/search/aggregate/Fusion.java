package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** The COMBINE clause of FT.HYBRID: reciprocal rank fusion, or a weighted sum of scores. */
final class Fusion {
    private boolean isLinear;
    private double rankConstant = 60;
    private double textWeight = 0.3;
    private double vectorWeight = 0.7;
    private long window = 20;
    private @Nullable Bytes scoreName;

    /** Parses the arguments after COMBINE. */
    void parse(ArgumentCursor arguments) {
        isLinear = arguments.accept("LINEAR");
        if (!isLinear && !arguments.accept("RRF")) {
            throw SearchError.SYNTAX.create(
                    "Unknown COMBINE method `%.128s`".formatted(arguments.peek().toLatin1()));
        }
        OptionPairs pairs =
                isLinear
                        ? OptionPairs.parse(
                                arguments.nextCounted("LINEAR"),
                                "LINEAR",
                                "ALPHA",
                                "BETA",
                                "WINDOW",
                                "YIELD_SCORE_AS")
                        : OptionPairs.parse(
                                arguments.nextCounted("RRF"),
                                "RRF",
                                "CONSTANT",
                                "WINDOW",
                                "YIELD_SCORE_AS");
        if ((pairs.find("ALPHA") == null) != (pairs.find("BETA") == null)) {
            throw SearchError.SYNTAX.create(
                    "Missing value for " + (pairs.find("ALPHA") == null ? "ALPHA" : "BETA"));
        }
        rankConstant = pairs.getDouble("CONSTANT", 0, rankConstant);
        textWeight = pairs.getDouble("ALPHA", -Double.MAX_VALUE, textWeight);
        vectorWeight = pairs.getDouble("BETA", -Double.MAX_VALUE, vectorWeight);
        window = pairs.getPositiveLong("WINDOW", window);
        scoreName = pairs.find("YIELD_SCORE_AS");
        if (arguments.accept("YIELD_SCORE_AS")) {
            if (scoreName != null) {
                throw SearchError.PARSE_ARGS.create("YIELD_SCORE_AS specified more than once");
            }
            scoreName = arguments.nextBytes("YIELD_SCORE_AS");
        }
    }

    /** Returns how many of each subquery's best results are fused. */
    long getWindow() {
        return window;
    }

    @Nullable Bytes getScoreName() {
        return scoreName;
    }

    /**
     * Returns what a result with {@code score} at {@code rank}, from 1, adds to its fused score.
     */
    double computeContribution(boolean isText, long rank, double score) {
        return isLinear
                ? score * (isText ? textWeight : vectorWeight)
                : 1 / (rankConstant + (double) rank);
    }
}
