package dev.aerie.modules.search.text;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An index's groups of synonyms. Queries expand them, so a change applies to all documents at once.
 */
public final class SynonymMap {
    private static final int MAX_TERMS = 1_000_000;
    private static final int MAX_GROUPS_OF_TERM = 4_096;

    /** The table entries and sets for one term in one group. */
    private static final int MEMBERSHIP_BYTES = 320;

    private final Map<Bytes, Set<Bytes>> groupsByTerm = new LinkedHashMap<>();
    private final Map<Bytes, Set<Bytes>> termsByGroup = new HashMap<>();
    private long memoryUsage;

    /**
     * Adds copies of {@code terms}, in lower case, to the group {@code groupId}, or throws and
     * changes nothing.
     */
    public void addAll(Bytes groupId, List<Bytes> terms) {
        Bytes group = groupId.copy();
        List<Bytes> added =
                terms.stream()
                        .map(term -> CaseFolding.toLowerCase(term).copy())
                        .distinct()
                        .filter(term -> !groupsByTerm.getOrDefault(term, Set.of()).contains(group))
                        .toList();
        if (groupsByTerm.size()
                        + added.stream().filter(term -> !groupsByTerm.containsKey(term)).count()
                > MAX_TERMS) {
            throw new CommandException("Maximum synonym terms limit reached");
        }
        if (added.stream()
                .anyMatch(term ->
                        groupsByTerm.getOrDefault(term, Set.of()).size() == MAX_GROUPS_OF_TERM)) {
            throw new CommandException("Maximum group IDs per term limit reached");
        }
        for (Bytes term : added) {
            groupsByTerm.computeIfAbsent(term, _ -> new LinkedHashSet<>()).add(group);
            termsByGroup.computeIfAbsent(group, _ -> new LinkedHashSet<>()).add(term);
            memoryUsage += MEMBERSHIP_BYTES + term.length() + group.length();
        }
    }

    /** Estimates the heap bytes that the groups retain. */
    public long getMemoryUsage() {
        return memoryUsage;
    }

    /** Returns an unmodifiable view of the group ids of each term. */
    public Map<Bytes, Set<Bytes>> getGroupsByTerm() {
        return Collections.unmodifiableMap(groupsByTerm);
    }

    /**
     * Returns the terms of all groups of the lower-case {@code term}, including itself if it has
     * any.
     */
    public Set<Bytes> findSynonyms(Bytes term) {
        Set<Bytes> groups = groupsByTerm.get(term);
        if (groups == null) {
            return Set.of();
        }
        Set<Bytes> synonyms = new LinkedHashSet<>();
        groups.forEach(group -> synonyms.addAll(termsByGroup.getOrDefault(group, Set.of())));
        return synonyms;
    }
}
