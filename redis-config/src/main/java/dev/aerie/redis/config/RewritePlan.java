package dev.aerie.redis.config;

import static dev.aerie.redis.config.DirectiveMerger.UNSET;

import dev.aerie.redis.api.setting.Setting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Computes the directives that CONFIG REWRITE writes for one setting or {@link DirectiveList}. */
sealed interface RewritePlan {
    /** The origin of the directives that a plan generates. */
    DirectiveOrigin GENERATED = new DirectiveOrigin("CONFIG REWRITE", 0);

    String getName();

    /** Returns the directives that reproduce the running state on their own. */
    List<Directive> getDirectives();

    /** Whether a restart with {@code directives} has the running state. */
    boolean isReproducedBy(List<Directive> directives);

    /**
     * Returns the directives that reproduce the running state when they follow {@code included}.
     */
    List<Directive> getOverrides(List<Directive> included);

    private static Directive createDirective(String name, List<String> arguments) {
        return new Directive(name, arguments, GENERATED);
    }

    /** Returns an {@code unset} for each name or alias that {@code included} uses. */
    private static List<Directive> createUnsets(List<Directive> included) {
        return DirectiveMerger.applyUnsets(included).stream()
                .map(directive -> createDirective(UNSET, List.of(directive.name())))
                .distinct()
                .toList();
    }

    private static List<Directive> concatenate(List<Directive> first, List<Directive> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** The plan for a declared setting. */
    record OfSetting<T>(Setting<T> setting) implements RewritePlan {
        @Override
        public String getName() {
            return setting.name();
        }

        @Override
        public List<Directive> getDirectives() {
            return setting.syntax().directives(setting.get()).stream()
                    .map(arguments -> createDirective(setting.name(), arguments))
                    .toList();
        }

        @Override
        public boolean isReproducedBy(List<Directive> directives) {
            T value = DirectiveMerger.mergeValues(setting, DirectiveMerger.applyUnsets(directives));
            return setting.syntax().format(value).equals(setting.syntax().format(setting.get()));
        }

        @Override
        public List<Directive> getOverrides(List<Directive> included) {
            List<Directive> directives = getDirectives();
            if (isReproducedBy(concatenate(included, directives))) {
                return directives;
            }
            if (setting.name().equals("replicaof") && directives.isEmpty()) {
                return List.of(createDirective("replicaof", List.of("no", "one")));
            }
            // Redis reads an empty value too, but does not know "unset".
            return concatenate(
                    setting.syntax().accumulates()
                            ? List.of(createDirective(setting.name(), List.of("")))
                            : createUnsets(included),
                    directives);
        }
    }

    /** The plan for a setting of an unloaded module, whose directives would stop a restart. */
    record OfRemovedSetting(String name) implements RewritePlan {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public List<Directive> getDirectives() {
            return List.of();
        }

        @Override
        public boolean isReproducedBy(List<Directive> directives) {
            return DirectiveMerger.applyUnsets(directives).isEmpty();
        }

        @Override
        public List<Directive> getOverrides(List<Directive> included) {
            return createUnsets(included);
        }
    }

    /** The plan for a {@link DirectiveList}, whose running state is {@code entries}. */
    record OfList(String name, DirectiveList list, List<List<String>> entries)
            implements RewritePlan {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public List<Directive> getDirectives() {
            return dropImplicit(entries).stream()
                    .map(entry -> createDirective(name, entry))
                    .toList();
        }

        @Override
        public boolean isReproducedBy(List<Directive> directives) {
            List<List<String>> expected = dropImplicit(entries);
            List<List<String>> actual =
                    dropImplicit(
                            mergeEntries(directives).stream().map(list::normalizeEntry).toList());
            return list.isOrdered()
                    ? actual.equals(expected)
                    : actual.size() == expected.size()
                            && new HashSet<>(actual).equals(new HashSet<>(expected));
        }

        /** Overrides only the entries that differ, so that the others still follow their file. */
        @Override
        public List<Directive> getOverrides(List<Directive> included) {
            Set<Object> runningKeys =
                    entries.stream().map(list::getKey).collect(Collectors.toSet());
            Set<Object> includedKeys = new HashSet<>();
            Set<List<String>> includedEntries = new HashSet<>();
            List<Directive> overrides = new ArrayList<>();
            for (List<String> entry : mergeEntries(included)) {
                includedKeys.add(list.getKey(entry));
                includedEntries.add(list.normalizeEntry(entry));
                if (!runningKeys.contains(list.getKey(entry))) {
                    overrides.add(createDirective(UNSET, List.of(name, entry.getFirst())));
                }
            }
            for (List<String> entry : entries) {
                if (!includedEntries.contains(entry)
                        && (!list.isImplicit(entry) || includedKeys.contains(list.getKey(entry)))) {
                    overrides.add(createDirective(name, entry));
                }
            }
            return isReproducedBy(concatenate(included, overrides))
                    ? overrides
                    : concatenate(createUnsets(included), getDirectives());
        }

        /**
         * Returns a plan in which each entry that {@code external} names is as in {@code inFiles}.
         */
        OfList excludeEntries(List<Directive> external, List<Directive> inFiles) {
            if (external.isEmpty()) {
                return this;
            }
            Set<Object> externalKeys =
                    mergeEntries(external).stream().map(list::getKey).collect(Collectors.toSet());
            return new OfList(
                    name,
                    list,
                    Stream.concat(
                                    entries.stream()
                                            .filter(entry ->
                                                    !externalKeys.contains(list.getKey(entry))),
                                    mergeEntries(inFiles).stream()
                                            .filter(entry ->
                                                    externalKeys.contains(list.getKey(entry)))
                                            .map(list::normalizeEntry))
                            .toList());
        }

        private List<List<String>> mergeEntries(List<Directive> directives) {
            return DirectiveMerger.mergeEntries(list, DirectiveMerger.applyUnsets(directives))
                    .stream()
                    .map(Directive::arguments)
                    .toList();
        }

        private List<List<String>> dropImplicit(List<List<String>> all) {
            return all.stream().filter(entry -> !list.isImplicit(entry)).toList();
        }
    }
}
