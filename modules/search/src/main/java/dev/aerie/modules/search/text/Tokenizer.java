package dev.aerie.modules.search.text;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;

/**
 * Splits text into lower-case terms at ASCII punctuation, spaces and control characters. An
 * underscore is part of a term, and so is any character after a backslash. Stop words are kept.
 */
public final class Tokenizer {
    private static final boolean[] SEPARATORS = new boolean[256];

    static {
        for (int symbol = 0; symbol < 128; symbol++) {
            SEPARATORS[symbol] =
                    !Character.isLetterOrDigit(symbol) && symbol != '_' && symbol != '\\';
        }
    }

    private final BytesView token = new BytesView();
    private final BytesBuilder unescaped = new BytesBuilder();
    private final BytesBuilder lowerCase = new BytesBuilder();
    private Bytes term = Bytes.EMPTY;
    private Bytes text = Bytes.EMPTY;
    private int start;
    private int end;

    public static boolean isSeparator(byte symbol) {
        return SEPARATORS[symbol & 0xff];
    }

    /** Starts on {@code newText}, which must not change until the last call of {@link #next}. */
    public void reset(Bytes newText) {
        text = newText;
        end = 0;
    }

    /** Steps to the next term, and returns false if there is none. */
    public boolean next() {
        byte[] array = text.array();
        int limit = text.offset() + text.length();
        int position = text.offset() + end;
        while (position < limit && isSeparator(array[position])) {
            position++;
        }
        int first = position;
        boolean hasEscape = false;
        boolean needsFolding = false;
        while (position < limit && !isSeparator(array[position])) {
            byte symbol = array[position++];
            if (symbol == '\\') {
                hasEscape = true;
                position = Math.min(position + 1, limit);
            }
            needsFolding |= symbol < 0 || (symbol >= 'A' && symbol <= 'Z');
        }
        start = first - text.offset();
        end = position - text.offset();
        term = token.wrap(array, first, position - first);
        if (hasEscape) {
            term = appendUnescaped(term, unescaped.clear());
        }
        if (hasEscape || needsFolding) {
            term = CaseFolding.appendLowerCase(term, lowerCase.clear());
        }
        return !term.isEmpty();
    }

    /** Returns a view of the term, valid until the next call. */
    public Bytes getTerm() {
        return term;
    }

    /** Returns the byte offset of the term's source in the text. */
    public int getStart() {
        return start;
    }

    /** Returns the byte offset after the term's source. */
    public int getEnd() {
        return end;
    }

    private static Bytes appendUnescaped(Bytes source, BytesBuilder target) {
        boolean isEscaped = false;
        for (int i = 0; i < source.length(); i++) {
            isEscaped = !isEscaped && source.byteAt(i) == '\\';
            if (!isEscaped) {
                target.append(source.byteAt(i));
            }
        }
        return target;
    }
}
