package dev.aerie.redis.config;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.api.setting.SettingException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link Configuration} from files, text and flags. Later sources override earlier ones.
 */
public final class ConfigReader {
    private static final int MAX_INCLUDE_DEPTH = 16;

    /** Bounds the whole, since includes can fan out even within their depth. */
    private static final int MAX_FILES = 10_000;

    public static final int MAX_TOTAL_BYTES = 64 << 20;

    private final List<Directive> directives = new ArrayList<>();
    private Path directory = DirectorySyntax.getWorkingDirectory();
    private @Nullable Path mainFile;
    private boolean followsMainFile;
    private boolean skipsSpecialFiles;
    private int fileDirectiveCount;
    private int depth;
    private int filesRead;
    private int remainingBytes = MAX_TOTAL_BYTES;

    public ConfigReader() {}

    /** Reads the main file. */
    public ConfigReader file(Path file) {
        mainFile = file.toAbsolutePath();
        try {
            read(mainFile);
        } catch (IOException e) {
            throw new ConfigException(formatOpenError(mainFile, e));
        }
        followsMainFile = true;
        fileDirectiveCount = directives.size();
        return this;
    }

    /** Reads what a file would hold. */
    public ConfigReader text(byte[] content, String sourceName) {
        remainingBytes -= content.length;
        if (remainingBytes < 0) {
            throw new ConfigException(
                    new DirectiveOrigin(sourceName, 0),
                    "the configuration is larger than " + (MAX_TOTAL_BYTES >> 20) + " MB");
        }
        int lineNumber = 0;
        for (String line : ConfigText.splitLines(content)) {
            var origin = new DirectiveOrigin(sourceName, ++lineNumber);
            add(splitWords(line, origin), origin);
        }
        return this;
    }

    /** Reads flags such as {@code --port 7000}, as {@link CommandLineFlag#parseAll} groups them. */
    public ConfigReader flags(List<String> flags) {
        CommandLineFlag.parseAll(flags).forEach(flag -> directive(flag.directive()));
        return this;
    }

    /** Skips included pipes and devices, where a second read could block the server. */
    ConfigReader skipSpecialFiles() {
        skipsSpecialFiles = true;
        return this;
    }

    public ConfigReader directive(Directive directive) {
        try {
            switch (directive.name()) {
                case "include" -> include(directive);
                case "dir" -> {
                    // Followed here too, since the includes after it start from there.
                    String path = directive.getOnlyArgument();
                    directory = new DirectorySyntax().parse(path, getBaseDirectory(path));
                    directives.add(
                            new Directive(
                                    "dir", List.of(directory.toString()), directive.origin()));
                }
                default -> directives.add(directive);
            }
        } catch (SettingException e) {
            throw directive.createError(e.reason());
        }
        return this;
    }

    public Configuration configuration() {
        return new Configuration(directives, mainFile, fileDirectiveCount);
    }

    /**
     * Returns the directory from which the relative {@code path} of a {@code dir} or {@code
     * include} starts: the current {@code dir}. CONFIG REWRITE may have changed the main file's
     * {@code dir} since a flag's path was chosen, so a path that follows that file and does not
     * exist there starts from the working directory.
     */
    private Path getBaseDirectory(String path) {
        try {
            return followsMainFile && Files.notExists(directory.resolve(path)) && !isGlob(path)
                    ? DirectorySyntax.getWorkingDirectory()
                    : directory;
        } catch (InvalidPathException e) {
            throw new SettingException(e.getReason());
        }
    }

    static List<String> splitWords(String line, DirectiveOrigin origin) {
        try {
            return ConfigText.splitWords(line);
        } catch (SettingException e) {
            throw new ConfigException(origin, e.reason());
        }
    }

    private void add(List<String> words, DirectiveOrigin origin) {
        if (!words.isEmpty()) {
            directive(Directive.ofWords(words, origin));
        }
    }

    private void read(Path file) throws IOException {
        try (InputStream input = Files.newInputStream(file)) {
            text(input.readNBytes(remainingBytes + 1), file.toString());
        }
    }

    private void include(Directive directive) {
        if (++depth > MAX_INCLUDE_DEPTH) {
            throw directive.createError(
                    "nested more than " + MAX_INCLUDE_DEPTH + " deep; does a file include itself?");
        }
        String pattern = directive.getOnlyArgument();
        Path current = directory;
        try {
            current = getBaseDirectory(pattern).resolve(pattern);
            for (Path file : isGlob(pattern) ? expandGlob(Path.of(pattern)) : List.of(current)) {
                if (++filesRead > MAX_FILES) {
                    throw directive.createError("more than " + MAX_FILES + " files are included");
                }
                current = file;
                if (!skipsSpecialFiles
                        || !Files.readAttributes(file, BasicFileAttributes.class).isOther()) {
                    read(file);
                }
            }
        } catch (IOException e) {
            throw directive.createError(formatOpenError(current, e));
        } catch (InvalidPathException e) {
            throw directive.createError(e.getReason());
        }
        depth--;
    }

    /** Expands wildcards in any part of the path, in sorted order, as {@code glob(3)} does. */
    private List<Path> expandGlob(Path pattern) throws IOException {
        Path root = pattern.getRoot();
        List<Path> found = List.of(root != null ? root : directory);
        for (Path part : pattern) {
            List<Path> nextLevel = new ArrayList<>();
            for (Path parent : found) {
                nextLevel.addAll(listMatchingChildren(parent, part.toString()));
            }
            found = nextLevel;
        }
        return found;
    }

    private static List<Path> listMatchingChildren(Path parent, String pattern) throws IOException {
        if (!isGlob(pattern) || !Files.isDirectory(parent)) {
            Path child = parent.resolve(pattern);
            return Files.exists(child) ? List.of(child) : List.of();
        }
        Bytes glob = Bytes.of(pattern.replace("[!", "[^"));
        try (Stream<Path> children = Files.list(parent)) {
            return children.filter(
                            child -> {
                                String name = String.valueOf(child.getFileName());
                                return (!name.startsWith(".") || pattern.startsWith("."))
                                        && Glob.matches(glob, Bytes.of(name));
                            })
                    .sorted()
                    .toList();
        }
    }

    public static boolean isGlob(String text) {
        return text.contains("*") || text.contains("?") || text.contains("[");
    }

    private static String formatOpenError(Path file, IOException e) {
        return "can't open config file '" + file + "': " + describe(e);
    }

    /** The cause in the words of {@code strerror}, which these exceptions leave out. */
    public static String describe(IOException e) {
        return switch (e) {
            case NoSuchFileException _ -> "No such file or directory";
            case AccessDeniedException _ -> "Permission denied";
            default -> String.valueOf(e.getMessage());
        };
    }
}
