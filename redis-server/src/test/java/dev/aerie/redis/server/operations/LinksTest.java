package dev.aerie.redis.server.operations;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Checks that each link of the manual leads to a file, and to a heading in it if it names one. */
@EnabledIfSystemProperty(named = "aerie.manual", matches = "check|update")
class LinksTest {
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");

    @Test
    void noLinkIsBroken() throws IOException {
        var broken = new ArrayList<String>();
        for (Path page : pages()) {
            var link = LOCAL_LINK.matcher(Files.readString(page).replaceAll("`[^`\n]+`", ""));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                String anchor = link.group(2);
                if (!Files.exists(target)
                        || (anchor != null && !anchors(target).contains(anchor))) {
                    broken.add(page + ": " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    private static List<Path> pages() throws IOException {
        var pages = new ArrayList<Path>();
        for (String directory : List.of("..", "../docs", "../docs/types", "../examples")) {
            try (var files = Files.newDirectoryStream(Path.of(directory), "*.md")) {
                files.forEach(pages::add);
            }
        }
        return pages;
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", ""))
                .map(words -> words.strip().replace(' ', '-'))
                .toList();
    }
}
