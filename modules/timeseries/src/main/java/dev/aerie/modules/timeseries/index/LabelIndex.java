package dev.aerie.modules.timeseries.index;

import dev.aerie.modules.timeseries.index.Posting.Entry;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The inverted index of the labels in one database. Its maps are trees, which never pause to resize
 * and yield names and values in the order of the replies.
 */
public final class LabelIndex {
    // The heap bytes of each part, without its strings, with compressed references.
    private static final int ENTRY_BYTES = 160;
    private static final int ENTRY_BYTES_PER_LABEL = 20;
    private static final int POSTING_BYTES = 200;
    private static final int NAME_BYTES = 128;

    private final Map<Bytes, Entry> entries = new TreeMap<>();
    private final NavigableMap<Bytes, NavigableMap<Bytes, Posting>> postingsByName =
            new TreeMap<>();
    private long heapBytes;

    long getHeapBytes() {
        return heapBytes;
    }

    /**
     * Replaces the labels of {@code key}, and retains them. Without any, the key is not indexed.
     */
    void put(Bytes key, List<Label> labels) {
        Entry old = entries.remove(key);
        if (old != null) {
            removeFromPostings(old);
        }
        if (!labels.isEmpty()) {
            List<Posting> postings =
                    List.copyOf(labels.stream().map(this::getOrCreatePosting).toList());
            var entry = new Entry(key.copy(), postings, new int[labels.size()]);
            for (int i = 0; i < postings.size(); i++) {
                postings.get(i).add(entry, i);
            }
            entries.put(entry.key(), entry);
            heapBytes += getHeapBytes(entry);
        }
    }

    private Posting getOrCreatePosting(Label label) {
        var sameName = postingsByName.ceilingEntry(label.name());
        if (sameName == null || !sameName.getKey().equals(label.name())) {
            sameName = Map.entry(label.name(), new TreeMap<>());
            postingsByName.put(label.name(), sameName.getValue());
            heapBytes += NAME_BYTES + (long) label.name().length();
        }
        Bytes sharedName = sameName.getKey();
        return sameName.getValue()
                .computeIfAbsent(
                        label.value(),
                        value -> {
                            heapBytes += POSTING_BYTES + (long) value.length();
                            return new Posting(new Label(sharedName, value));
                        });
    }

    private void removeFromPostings(Entry entry) {
        heapBytes -= getHeapBytes(entry);
        for (int i = 0; i < entry.postings().size(); i++) {
            Posting posting = entry.postings().get(i);
            posting.removeAt(entry.positions()[i]);
            if (posting.size() == 0) {
                Map<Bytes, Posting> postings = getPostings(posting.label.name());
                postings.remove(posting.label.value());
                heapBytes -= POSTING_BYTES + (long) posting.label.value().length();
                if (postings.isEmpty()) {
                    postingsByName.remove(posting.label.name());
                    heapBytes -= NAME_BYTES + (long) posting.label.name().length();
                }
            }
        }
    }

    private static long getHeapBytes(Entry entry) {
        return ENTRY_BYTES
                + entry.key().length()
                + (long) ENTRY_BYTES_PER_LABEL * entry.postings().size();
    }

    /** Returns the heap bytes of the entry of {@code key}, with its share of the postings. */
    public long getHeapBytes(Bytes key) {
        Entry entry = entries.get(key);
        return entry == null
                ? 0
                : getHeapBytes(entry)
                        + entry.postings().stream()
                                .mapToLong(posting ->
                                        (POSTING_BYTES + (long) posting.label.value().length())
                                                / posting.size())
                                .sum();
    }

    private Map<Bytes, Posting> getPostings(Bytes name) {
        return postingsByName.getOrDefault(name, Collections.emptyNavigableMap());
    }

    /**
     * Returns the sorted keys that satisfy all {@code matchers}, of which one must select values.
     */
    public List<Bytes> findKeys(List<LabelMatcher> matchers) {
        List<Posting> candidates =
                matchers.stream()
                        .filter(LabelMatcher::selectsValues)
                        .map(this::findPostings)
                        .min(
                                Comparator.comparingLong(postings ->
                                        postings.stream().mapToLong(Posting::size).sum()))
                        .orElseThrow();
        var keys = new ArrayList<Bytes>();
        for (Posting posting : candidates) {
            for (int position = 0; position < posting.size(); position++) {
                if (satisfiesAll(posting.get(position), matchers)) {
                    keys.add(posting.get(position).key());
                }
            }
        }
        return keys.stream().sorted().distinct().toList(); // a series may repeat a label's name
    }

    private List<Posting> findPostings(LabelMatcher matcher) {
        Map<Bytes, Posting> postings = getPostings(matcher.name());
        return Objects.requireNonNull(matcher.values()).stream()
                .filter(postings::containsKey)
                .map(postings::get)
                .toList();
    }

    private static boolean satisfiesAll(Entry entry, List<LabelMatcher> matchers) {
        for (LabelMatcher matcher : matchers) {
            if (hasLabel(entry, matcher.name(), matcher.values()) == matcher.isNegated()) {
                return false;
            }
        }
        return true;
    }

    private static boolean hasLabel(Entry entry, Bytes name, @Nullable Set<Bytes> values) {
        for (Posting posting : entry.postings()) {
            if (posting.label.name().equals(name)
                    && (values == null || values.contains(posting.label.value()))) {
                return true;
            }
        }
        return false;
    }

    public List<Label> getLabels(Bytes key) {
        Entry entry = entries.get(key);
        return entry == null
                ? List.of()
                : entry.postings().stream().map(posting -> posting.label).toList();
    }

    /**
     * Returns the sorted label names of the keys that are {@code visible}. That predicate may
     * delete the key that it is given, as opening an expired key does.
     */
    public List<Bytes> findNames(Predicate<Bytes> visible) {
        return List.copyOf(postingsByName.keySet()).stream()
                .filter(name -> hasVisibleKey(name, visible))
                .toList();
    }

    /** As {@link #findNames}, for the values of the label {@code name}. */
    public List<Bytes> findValues(Bytes name, Predicate<Bytes> visible) {
        return List.copyOf(getPostings(name).values()).stream()
                .filter(posting -> hasVisibleKey(posting, visible))
                .map(posting -> posting.label.value())
                .toList();
    }

    private boolean hasVisibleKey(Bytes name, Predicate<Bytes> visible) {
        NavigableMap<Bytes, Posting> postings =
                postingsByName.getOrDefault(name, Collections.emptyNavigableMap());
        for (var each = postings.firstEntry();
                each != null;
                each = postings.higherEntry(each.getKey())) {
            if (hasVisibleKey(each.getValue(), visible)) {
                return true;
            }
        }
        return false;
    }

    /** Iterates backwards, so that a removal only moves entries that have been visited. */
    private static boolean hasVisibleKey(Posting posting, Predicate<Bytes> visible) {
        for (int position = posting.size() - 1;
                position >= 0;
                position = Math.min(position, posting.size()) - 1) {
            if (visible.test(posting.get(position).key())) {
                return true;
            }
        }
        return false;
    }
}
