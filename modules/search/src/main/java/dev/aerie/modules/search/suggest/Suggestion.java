package dev.aerie.modules.search.suggest;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;

/**
 * A string of a {@link SuggestionTrie}.
 *
 * @param payload empty if there is none
 */
public record Suggestion(String text, float score, Bytes payload) {
    /** The maximum length of {@code text}, which bounds the trie's depth. */
    public static final int MAX_LENGTH = 255;

    /**
     * Decodes the argument {@code text}.
     *
     * @throws CommandException if it is empty, too long or not UTF-8
     */
    public static String decodeText(Bytes text) {
        String decoded = text.length() > 3 * MAX_LENGTH ? "" : text.toString();
        if (decoded.isEmpty() || decoded.length() > MAX_LENGTH || !Bytes.of(decoded).equals(text)) {
            throw Errors.of("the string must be UTF-8 of 1 to " + MAX_LENGTH + " characters");
        }
        return decoded;
    }
}
