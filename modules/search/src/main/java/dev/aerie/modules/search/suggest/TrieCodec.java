package dev.aerie.modules.search.suggest;

import dev.aerie.modules.search.syntax.TerminatedStrings;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbFieldOutput;
import dev.aerie.redis.api.type.RdbSaver;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Redis's RDB encoding of a trie: the entry count, then each entry's string and score. Version 1
 * adds its payload, and version 2 a document count. Strings end with a zero byte.
 */
public record TrieCodec(int encodingVersion) implements ObjectCodec<SuggestionTrie> {
    @Override
    public RdbSaver createSaver(SuggestionTrie trie) {
        Iterator<Suggestion> remaining = trie.iterator();
        return new RdbSaver() {
            private boolean hasStarted;

            @Override
            public boolean saveSlice(RdbFieldOutput out) {
                if (!hasStarted) {
                    out.writeUnsigned(trie.size());
                    hasStarted = true;
                }
                while (remaining.hasNext() && !out.isFull()) {
                    writeEntry(out, remaining.next());
                }
                return !remaining.hasNext();
            }
        };
    }

    @Override
    public Loader<SuggestionTrie> createLoader(int savedVersion) {
        return new Loader<>() {
            private final SuggestionTrie trie = new SuggestionTrie();
            private long remainingCount = -1;

            @Override
            public @Nullable SuggestionTrie loadSlice(RdbFieldInput in) {
                if (remainingCount < 0) {
                    if (!in.request(1)) {
                        return null;
                    }
                    remainingCount =
                            Math.min(in.readUnsigned() & Long.MAX_VALUE, Integer.MAX_VALUE);
                }
                for (; remainingCount > 0; remainingCount--) {
                    if (!in.request(2 + savedVersion)) {
                        return null;
                    }
                    trie.put(readEntry(in, savedVersion));
                }
                return trie;
            }
        };
    }

    @Override
    public SuggestionTrie copy(SuggestionTrie trie) {
        return trie.copy();
    }

    @Override
    public SuggestionTrie freeze(SuggestionTrie trie) {
        return trie.copy();
    }

    @Override
    public long memoryUsage(SuggestionTrie trie) {
        return trie.getMemoryUsage();
    }

    private void writeEntry(RdbFieldOutput out, Suggestion suggestion) {
        TerminatedStrings.write(out, Bytes.of(suggestion.text()));
        out.writeDouble(suggestion.score());
        if (encodingVersion >= 1) {
            TerminatedStrings.write(out, suggestion.payload());
        }
        if (encodingVersion >= 2) {
            out.writeUnsigned(0);
        }
    }

    private static Suggestion readEntry(RdbFieldInput in, int savedVersion) {
        String text = TerminatedStrings.read(in).toString();
        float score = (float) in.readDouble();
        Bytes payload = savedVersion >= 1 ? TerminatedStrings.read(in) : Bytes.EMPTY;
        if (savedVersion >= 2) {
            in.readUnsigned();
        }
        if (text.length() > Suggestion.MAX_LENGTH || Float.isNaN(score)) {
            throw new IllegalArgumentException(
                    "Trie entry of length %d with score %s is invalid"
                            .formatted(text.length(), score));
        }
        return new Suggestion(text, score, payload);
    }
}
