package dev.aerie.modules.search.highlight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.modules.search.syntax.ArgumentCursor;
import dev.aerie.modules.search.syntax.ArgumentList;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class HighlightOptionsTest {
    private static final String TEXT =
            "the eagle builds a nest on a high cliff and returns to it for many years while the owl takes the old nest of a crow";

    @Test
    void highlightsEveryMatch() {
        assertThat(format("HIGHLIGHT", "an owl, an owl", "owl"))
                .isEqualTo("an <b>owl</b>, an <b>owl</b>");
        assertThat(format("HIGHLIGHT FIELDS 1 body TAGS [ ]", "an owl", "owl"))
                .isEqualTo("an [owl]");
        assertThat(format("HIGHLIGHT FIELDS 1 title", "an owl", "owl")).isEqualTo("an owl");
    }

    @Test
    void summarizesFragmentsInTextOrder() {
        assertThat(format("SUMMARIZE LEN 4 SEPARATOR |", TEXT, "nest"))
                .isEqualTo("builds a nest on a high|the old nest of a|");
    }

    @Test
    void prefersTheFragmentWithMoreDistinctTerms() {
        assertThat(format("SUMMARIZE FRAGS 1 LEN 2 HIGHLIGHT", TEXT, "nest|owl"))
                .isEqualTo("<b>owl</b> takes the old <b>nest</b>... ");
    }

    @Test
    void truncatesTextWithoutMatches() {
        assertThat(format("SUMMARIZE FRAGS 1 LEN 2", TEXT, "hawk")).isEqualTo("the eagle builds");
        assertThat(format("SUMMARIZE", "short \n text", "hawk")).isEqualTo("short text");
    }

    private static String format(String clauses, String text, String termPattern) {
        var options = new HighlightOptions();
        var arguments =
                new ArgumentCursor(
                        new ArgumentList(Arrays.stream(clauses.split(" ")).map(Bytes::of).toList()),
                        0);
        while (arguments.hasNext()) {
            assertThat(options.parseClause(arguments)).isTrue();
        }
        List<MatchedToken> matches =
                Pattern.compile(termPattern)
                        .matcher(text)
                        .results()
                        .map(match ->
                                new MatchedToken(
                                        match.start(),
                                        match.end(),
                                        text.substring(0, match.start()).split(" ", -1).length,
                                        match.group().hashCode(),
                                        1))
                        .toList();
        return options.format(Bytes.of("body"), Bytes.of(text), matches).toString();
    }
}
