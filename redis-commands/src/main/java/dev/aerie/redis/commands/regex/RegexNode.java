package dev.aerie.redis.commands.regex;

import java.util.BitSet;
import java.util.List;

/** The syntax tree of a regular expression. */
sealed interface RegexNode {
    /** Matches one byte that is in {@code members}. */
    record ByteSet(BitSet members) implements RegexNode {}

    record Sequence(List<RegexNode> parts) implements RegexNode {}

    record Alternation(List<RegexNode> choices) implements RegexNode {}

    record Repetition(RegexNode operand, int minCount, int maxCount) implements RegexNode {
        static final int UNBOUNDED = -1;
    }

    /** What lies on one side of a position in the text. */
    enum Neighbor {
        /** The start or the end of the text. */
        NONE,
        WORD,
        NEWLINE,
        OTHER
    }

    /** Matches no byte, at a position with certain neighbors. */
    enum Assertion implements RegexNode {
        TEXT_START,
        TEXT_END,
        LINE_START,
        LINE_END,
        WORD_START,
        WORD_END,
        WORD_BOUNDARY,
        NOT_WORD_BOUNDARY;

        boolean holdsBetween(Neighbor previous, Neighbor next) {
            return switch (this) {
                case TEXT_START -> previous == Neighbor.NONE;
                case TEXT_END -> next == Neighbor.NONE;
                case LINE_START -> previous == Neighbor.NONE || previous == Neighbor.NEWLINE;
                case LINE_END -> next == Neighbor.NONE || next == Neighbor.NEWLINE;
                case WORD_START -> previous != Neighbor.WORD && next == Neighbor.WORD;
                case WORD_END -> previous == Neighbor.WORD && next != Neighbor.WORD;
                // As in Redis, both ends of the text are boundaries whatever they adjoin.
                case WORD_BOUNDARY ->
                        previous == Neighbor.NONE
                                || next == Neighbor.NONE
                                || (previous == Neighbor.WORD) != (next == Neighbor.WORD);
                case NOT_WORD_BOUNDARY -> !WORD_BOUNDARY.holdsBetween(previous, next);
            };
        }
    }
}
