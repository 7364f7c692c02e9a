package dev.aerie.modules.search.highlight;

import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The HIGHLIGHT and SUMMARIZE clauses of one query. */
public final class HighlightOptions {
    /** Tags and separators are repeated for each match, so their length is limited. */
    private static final int MAX_MARKUP_BYTES = 1_024;

    /** The limit on what tags and separators add to one value. */
    private static final int MAX_ADDED_BYTES = 64 << 20;

    private final Map<Bytes, Tags> tagsByField = new LinkedHashMap<>();
    private final Map<Bytes, Summarizer> summarizersByField = new LinkedHashMap<>();
    private @Nullable Tags defaultTags;
    private @Nullable Summarizer defaultSummarizer;

    /** Parses a HIGHLIGHT or SUMMARIZE clause, and returns false if neither is next. */
    public boolean parseClause(ArgumentCursor arguments) {
        if (arguments.accept("HIGHLIGHT")) {
            parseHighlight(arguments);
        } else if (arguments.accept("SUMMARIZE")) {
            parseSummarize(arguments);
        } else {
            return false;
        }
        return true;
    }

    /** Returns the fields that FIELDS options have named. */
    public Set<Bytes> getNamedFields() {
        var fields = new LinkedHashSet<>(summarizersByField.keySet());
        fields.addAll(tagsByField.keySet());
        return fields;
    }

    /** Returns whether a clause covers {@code field}. */
    public boolean appliesTo(Bytes field) {
        return defaultTags != null
                || defaultSummarizer != null
                || tagsByField.containsKey(field)
                || summarizersByField.containsKey(field);
    }

    /**
     * Returns the reply value for the {@code text} of {@code field}.
     *
     * @param matches the matched tokens in ascending order, without overlaps
     */
    public Bytes format(Bytes field, Bytes text, List<MatchedToken> matches) {
        Tags tags = tagsByField.getOrDefault(field, defaultTags);
        Summarizer summarizer = summarizersByField.getOrDefault(field, defaultSummarizer);
        if (matches.isEmpty()) {
            return summarizer != null && tags == null ? summarizer.truncate(text) : text;
        }
        long bytesPerMatch =
                (tags == null ? 0L : tags.open().length() + tags.close().length())
                        + (summarizer == null ? 0 : summarizer.separator().length());
        if (bytesPerMatch * matches.size() > MAX_ADDED_BYTES) {
            throw SearchError.LIMIT_OVER.create(
                    "Tags and separators would add more than "
                            + MAX_ADDED_BYTES
                            + " bytes to a value");
        }
        if (summarizer != null) {
            return summarizer.summarize(text, matches, tags == null ? Tags.NONE : tags);
        }
        return tags == null ? text : tags.apply(text, 0, text.length(), matches);
    }

    private void parseHighlight(ArgumentCursor arguments) {
        List<Bytes> fields = parseFields(arguments, "HIGHLIGHT");
        Tags tags = Tags.BOLD;
        while (arguments.accept("TAGS")) {
            tags =
                    new Tags(
                            parseMarkup(arguments, "HIGHLIGHT"),
                            parseMarkup(arguments, "HIGHLIGHT"));
        }
        for (Bytes field : fields) {
            tagsByField.put(field, tags);
        }
        if (fields.isEmpty()) {
            defaultTags = tags;
        }
    }

    private void parseSummarize(ArgumentCursor arguments) {
        List<Bytes> fields = parseFields(arguments, "SUMMARIZE");
        long fragmentCount = 3;
        long contextWords = 20;
        Bytes separator = Bytes.of("... ");
        while (true) {
            if (arguments.accept("FRAGS")) {
                fragmentCount = arguments.nextLong("SUMMARIZE", 0, Integer.MAX_VALUE);
            } else if (arguments.accept("LEN")) {
                contextWords = arguments.nextLong("SUMMARIZE", 0, Integer.MAX_VALUE);
            } else if (arguments.accept("SEPARATOR")) {
                separator = parseMarkup(arguments, "SUMMARIZE");
            } else {
                break;
            }
        }
        var summarizer = new Summarizer(fragmentCount, contextWords, separator);
        fields.forEach(field -> summarizersByField.put(field, summarizer));
        if (fields.isEmpty()) {
            defaultSummarizer = summarizer;
        }
    }

    private static List<Bytes> parseFields(ArgumentCursor arguments, String clause) {
        return arguments.accept("FIELDS")
                ? arguments.nextCounted(clause).copyRemaining()
                : List.of();
    }

    private static Bytes parseMarkup(ArgumentCursor arguments, String clause) {
        Bytes markup = arguments.nextBytes(clause);
        if (markup.length() > MAX_MARKUP_BYTES) {
            throw ArgumentCursor.createError(
                    clause, "a tag or separator is longer than " + MAX_MARKUP_BYTES + " bytes");
        }
        return markup;
    }
}
