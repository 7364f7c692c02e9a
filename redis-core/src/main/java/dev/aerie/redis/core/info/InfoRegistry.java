package dev.aerie.redis.core.info;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sections of INFO. Each subsystem registers the fields that it provides. */
public final class InfoRegistry {
    private static final int TYPICAL_LENGTH = 8 * 1024;

    private final Map<String, List<Consumer<InfoFields>>> contributors = new LinkedHashMap<>();
    private final Map<String, Counter> counters = new LinkedHashMap<>();
    private final List<Runnable> resetActions = new ArrayList<>();

    /** Null after a registration or a removal, until the next {@link #render}. */
    private @Nullable List<InfoSection> sortedSections;

    public InfoRegistry() {}

    /** Adds fields to the section of this lower-case name, whenever it is asked for. */
    public void section(String name, Consumer<InfoFields> contributor) {
        contributors.computeIfAbsent(name, _ -> new ArrayList<>()).add(contributor);
        sortedSections = null;
    }

    /** Removes {@code contributor}, and its section if no other remains. */
    public void remove(String name, Consumer<InfoFields> contributor) {
        contributors.computeIfPresent(
                name, (_, all) -> all.remove(contributor) && all.isEmpty() ? null : all);
        sortedSections = null;
    }

    /** The counter shown as this field. All who ask for one field share its counter. */
    public Counter counter(String section, String field) {
        return counters.computeIfAbsent(
                field,
                _ -> {
                    var counter = new Counter();
                    section(section, fields -> fields.add(field, counter.get()));
                    return counter;
                });
    }

    /** Runs the action at each CONFIG RESETSTAT. */
    public void onReset(Runnable action) {
        resetActions.add(action);
    }

    public void resetStatistics() {
        counters.values().forEach(Counter::reset);
        resetActions.forEach(Runnable::run);
    }

    /**
     * INFO's text.
     *
     * @param requestedSections lower-case names of sections, or {@code default}, {@code all} or
     *     {@code everything}; unknown ones are ignored
     */
    public String render(Collection<String> requestedSections) {
        boolean all = requestedSections.contains("all") || requestedSections.contains("everything");
        boolean defaults = requestedSections.isEmpty() || requestedSections.contains("default");
        if (sortedSections == null) {
            sortedSections = InfoSection.sortSections(contributors.keySet());
        }
        var text = new StringBuilder(TYPICAL_LENGTH);
        for (InfoSection section : sortedSections) {
            if ((all && section.isInAll())
                    || (defaults && section.byDefault())
                    || requestedSections.contains(section.name())) {
                text.append(text.isEmpty() ? "# " : "\r\n# ").append(section.title());
                text.append("\r\n");
                var fields = new InfoFields(section);
                for (var contributor : contributors.getOrDefault(section.name(), List.of())) {
                    contributor.accept(fields);
                }
                fields.writeTo(text);
            }
        }
        return text.toString();
    }
}
