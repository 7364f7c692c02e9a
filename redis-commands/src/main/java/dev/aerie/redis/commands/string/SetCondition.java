package dev.aerie.redis.commands.string;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StringValue;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The write conditions of SET, MSETEX and DELEX. */
enum SetCondition {
    NX,
    XX,
    IFEQ,
    IFNE,
    IFDEQ,
    IFDNE;

    static final String COMPARISON_SYNTAX =
            "IFEQ ifeq-value|IFNE ifne-value|IFDEQ ifdeq-digest|IFDNE ifdne-digest";

    private static final SetCondition[] ALL = values();
    private static final int DIGEST_CHARS = 16;

    static @Nullable SetCondition fromKeyword(Bytes option) {
        for (SetCondition condition : ALL) {
            if (option.is(condition.name())) {
                return condition;
            }
        }
        return null;
    }

    /** The content's 64-bit XXH3 hash in hexadecimal. */
    static String computeDigest(StringValue value) {
        Bytes content = value.bytes();
        long hash =
                Hashing.xxh3_64()
                        .hashBytesToLong(content.array(), content.offset(), content.length());
        return HexFormat.of().toHexDigits(hash);
    }

    /** Whether the condition compares the value, and so takes an operand and requires a string. */
    boolean isComparison() {
        return this != NX && this != XX;
    }

    boolean isMet(StringValue value, Bytes operand) {
        return switch (this) {
            case NX -> !value.exists();
            case XX -> value.exists();
            case IFEQ -> hasContent(value, operand);
            case IFNE -> !hasContent(value, operand);
            case IFDEQ -> hasDigest(value, operand);
            case IFDNE -> !hasDigest(value, operand);
        };
    }

    private static boolean hasContent(StringValue value, Bytes content) {
        return value.exists()
                && value.length() == content.length()
                && value.bytes().equals(content);
    }

    private static boolean hasDigest(StringValue value, Bytes digest) {
        if (!value.exists()) {
            return false;
        }
        if (digest.length() != DIGEST_CHARS) {
            throw Errors.of("must be exactly " + DIGEST_CHARS + " hexadecimal characters");
        }
        return computeDigest(value).equalsIgnoreCase(digest.toLatin1());
    }
}
