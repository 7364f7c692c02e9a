package dev.aerie.modules.search.spelling;

import dev.aerie.modules.search.suggest.Suggestion;
import dev.aerie.modules.search.suggest.SuggestionTrie;
import dev.aerie.modules.search.suggest.TrieCodec;
import dev.aerie.modules.search.syntax.TerminatedStrings;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.host.MemoryAccount;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The named spelling dictionaries of one dataset, which are saved after its keys. */
final class Dictionaries implements AuxiliaryData, KeyspaceObserver {
    private static final TrieCodec CODEC = new TrieCodec(0);
    private static final int DICTIONARY_OVERHEAD_BYTES = 160;

    private final MemoryAccount memory;

    /** A stored trie is not empty, and is never changed. */
    private final Map<Bytes, SuggestionTrie> triesByName = new TreeMap<>();

    Dictionaries(MemoryAccount memory) {
        this.memory = memory;
    }

    /** Returns a copy of the dictionary {@code name}, which is empty if that does not exist. */
    SuggestionTrie get(Bytes name) {
        SuggestionTrie trie = triesByName.get(name);
        return trie == null ? new SuggestionTrie() : trie.copy();
    }

    /** Replaces the dictionary {@code name}, or deletes it if {@code trie} is empty. */
    void put(Bytes name, SuggestionTrie trie) {
        SuggestionTrie previous =
                trie.size() == 0 ? triesByName.remove(name) : triesByName.put(name.copy(), trie);
        memory.addHeap(estimateBytes(name, trie) - estimateBytes(name, previous));
    }

    void clear() {
        triesByName.forEach((name, trie) -> memory.addHeap(-estimateBytes(name, trie)));
        triesByName.clear();
    }

    @Override
    public @Nullable RdbSaver createSaver(Position position) {
        if (triesByName.isEmpty() || position == Position.BEFORE_KEYS) {
            return null;
        }
        var savers = new ArrayDeque<RdbSaver>();
        int count = triesByName.size();
        savers.add(out -> {
            out.writeUnsigned(count);
            return true;
        });
        triesByName.forEach((name, trie) -> {
            savers.add(out -> {
                TerminatedStrings.write(out, name);
                return true;
            });
            savers.add(CODEC.createSaver(trie));
        });
        return out -> {
            while (!savers.isEmpty() && savers.getFirst().saveSlice(out)) {
                savers.removeFirst();
            }
            return savers.isEmpty();
        };
    }

    @Override
    public Loader createLoader(Position position, int encodingVersion) {
        return position == Position.BEFORE_KEYS ? _ -> true : new DictionaryLoader();
    }

    @Override
    public AofRewriter createRewriter() {
        var remaining = new ArrayDeque<Map.Entry<Bytes, Iterator<Suggestion>>>();
        triesByName.forEach((name, trie) -> remaining.add(Map.entry(name, trie.iterator())));
        return out -> {
            while (!remaining.isEmpty() && !out.isFull()) {
                Iterator<Suggestion> terms = remaining.getFirst().getValue();
                out.writeCommand("FT.DICTADD", remaining.getFirst().getKey(), terms.next().text());
                if (!terms.hasNext()) {
                    remaining.removeFirst();
                }
            }
            return remaining.isEmpty();
        };
    }

    /** As in Redis, a flush deletes the dictionaries with the indexes. */
    @Override
    public void onFlush(int database) {
        if (database == 0) {
            clear();
        }
    }

    @Override
    public void onKeyChanged(int database, Value value, Cause cause) {}

    @Override
    public void onSwap(int firstDatabase, int secondDatabase) {}

    private static long estimateBytes(Bytes name, @Nullable SuggestionTrie trie) {
        return trie == null || trie.size() == 0
                ? 0
                : DICTIONARY_OVERHEAD_BYTES + name.length() + trie.getMemoryUsage();
    }

    /** Reads the count, then each dictionary's name and trie. */
    private final class DictionaryLoader implements Loader {
        private long remainingCount = -1;
        private Bytes name = Bytes.EMPTY;
        private ObjectCodec.@Nullable Loader<SuggestionTrie> trieLoader;

        @Override
        public boolean loadSlice(RdbFieldInput in) {
            while (remainingCount != 0) {
                if (trieLoader != null) {
                    SuggestionTrie trie = trieLoader.loadSlice(in);
                    if (trie == null) {
                        return false;
                    }
                    put(name, trie);
                    trieLoader = null;
                    remainingCount--;
                } else if (!in.request(1)) {
                    return false;
                } else if (remainingCount < 0) {
                    remainingCount = in.readUnsigned() & Long.MAX_VALUE;
                } else {
                    name = TerminatedStrings.read(in);
                    trieLoader = CODEC.createLoader(CODEC.encodingVersion());
                }
            }
            return true;
        }
    }
}
