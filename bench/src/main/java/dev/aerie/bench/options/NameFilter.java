package dev.aerie.bench.options;

import dev.aerie.bench.common.BenchException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Filters items by glob patterns. Names have the format {@code group/name}. */
public final class NameFilter {
    private NameFilter() {}

    /**
     * Returns the items whose group, name or full name matches one of {@code globs}, in their
     * original order. If {@code globs} is empty, returns all items.
     */
    public static <T> List<T> selectMatching(
            List<T> items, Function<T, String> name, List<String> globs) {
        Predicate<String> matchesAnyGlob = _ -> globs.isEmpty();
        for (String glob : globs) {
            Predicate<String> matches = compileGlob(glob);
            if (items.stream().map(name).noneMatch(matches)) {
                throw new BenchException("no name matches '" + glob + "'; --list shows the names");
            }
            matchesAnyGlob = matchesAnyGlob.or(matches);
        }
        Predicate<String> selected = matchesAnyGlob;
        return items.stream().filter(item -> selected.test(name.apply(item))).toList();
    }

    private static Predicate<String> compileGlob(String glob) {
        PathMatcher matcher;
        try {
            matcher =
                    FileSystems.getDefault()
                            .getPathMatcher("glob:" + glob.toLowerCase(Locale.ROOT));
        } catch (PatternSyntaxException e) {
            throw new BenchException(
                    "'" + glob + "' is not a valid glob: " + e.getDescription(), e);
        }
        return name -> {
            Path path = Path.of(name);
            return Stream.of(path, path.getName(0), path.getFileName()).anyMatch(matcher::matches);
        };
    }
}
