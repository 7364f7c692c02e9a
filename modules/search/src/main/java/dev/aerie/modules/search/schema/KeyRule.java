package dev.aerie.modules.search.schema;

import dev.aerie.modules.search.text.Language;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which keys an index covers, and where their language, score and payload come from.
 *
 * @param prefixes at least one; the empty prefix covers all keys
 * @param filter the text of an expression that a key must satisfy
 * @param indexesAll the option INDEXALL, which is only reported: every index lists all its
 *     documents
 */
public record KeyRule(
        DocumentType type,
        List<Bytes> prefixes,
        @Nullable Bytes filter,
        Language language,
        @Nullable Bytes languageField,
        double score,
        @Nullable Bytes scoreField,
        @Nullable Bytes payloadField,
        boolean indexesAll) {
    public KeyRule {
        prefixes = prefixes.isEmpty() ? List.of(Bytes.EMPTY) : List.copyOf(prefixes);
    }

    /** Returns the fields of the language, the score and the payload, which replies leave out. */
    public List<Bytes> listAttributeFields() {
        return Stream.of(languageField, scoreField, payloadField).filter(Objects::nonNull).toList();
    }

    /** Returns whether {@code key} starts with one of the prefixes. */
    public boolean coversKey(Bytes key) {
        for (int i = 0; i < prefixes.size(); i++) {
            Bytes prefix = prefixes.get(i);
            if (key.length() >= prefix.length()
                    && Arrays.equals(
                            key.array(),
                            key.offset(),
                            key.offset() + prefix.length(),
                            prefix.array(),
                            prefix.offset(),
                            prefix.offset() + prefix.length())) {
                return true;
            }
        }
        return false;
    }
}
