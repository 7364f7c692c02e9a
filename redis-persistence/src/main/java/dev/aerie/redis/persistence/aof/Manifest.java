package dev.aerie.redis.persistence.aof;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.disk.FileNames;
import dev.aerie.redis.protocol.InlineWords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The manifest of a multi-part AOF, in the format of Redis 7. */
record Manifest(List<Entry> entries) {
    /** One line. Its type is {@link #BASE}, {@link #INCREMENT} or {@link #HISTORY}. */
    record Entry(String name, long sequence, char type) {}

    static final char BASE = 'b';
    static final char INCREMENT = 'i';

    /** A file that a rewrite has superseded, and that is yet to be deleted. */
    static final char HISTORY = 'h';

    static final Manifest EMPTY = new Manifest(List.of());

    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_LINE_BYTES = 1024;
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
    private static final String TOO_LONG = "The AOF manifest file contains too long line";
    private static final String INVALID = "Invalid AOF manifest file format";

    static Manifest read(Disk disk, Path path) throws IOException {
        try {
            return parse(disk.readAll(path, MAX_BYTES));
        } catch (IOException e) {
            throw new IOException(
                    "Fatal error reading " + path + ": " + Disk.describeFailure(e), e);
        }
    }

    static Manifest parse(byte[] content) throws IOException {
        List<Entry> entries = new ArrayList<>();
        Map<Character, Entry> latest = new HashMap<>();
        List<String> lines =
                new String(content, ISO_8859_1)
                        .replace(BYTE_ORDER_MARK, "")
                        .stripTrailing()
                        .lines()
                        .toList();
        for (int i = 0; i < lines.size(); i++) {
            try {
                if (!lines.get(i).startsWith("#")) {
                    Entry entry = parseLine(lines.get(i));
                    requireValidSuccessor(entry, latest.put(entry.type(), entry));
                    entries.add(entry);
                }
            } catch (IOException e) {
                throw new IOException(e.getMessage() + ", in line " + (i + 1), e);
            }
        }
        require(!entries.isEmpty(), "Found an empty AOF manifest");
        return new Manifest(List.copyOf(entries));
    }

    private static Entry parseLine(String line) throws IOException {
        require(line.length() <= MAX_LINE_BYTES, TOO_LONG);
        require(!line.isBlank(), INVALID + ": a blank line");
        List<byte[]> words = InlineWords.split(line.getBytes(ISO_8859_1), 0, line.length());
        if (words == null || words.size() % 2 != 0) {
            throw new IOException(INVALID + ": expected pairs of words");
        }
        Map<String, String> pairs = new HashMap<>();
        for (int i = 0; i < words.size(); i += 2) {
            pairs.put(
                    new String(words.get(i), UTF_8).toLowerCase(Locale.ROOT),
                    new String(words.get(i + 1), UTF_8));
        }
        String name = pairs.getOrDefault("file", "");
        String sequence = pairs.getOrDefault("seq", "");
        String type = pairs.getOrDefault("type", "").toLowerCase(Locale.ROOT);
        require(
                !name.isEmpty() && sequence.matches("[0-9]{1,18}") && !type.isEmpty(),
                INVALID + ": expected file, seq and type");
        require(FileNames.isPlainName(name), "File can't be a path, just a filename");
        require(type.matches("[bih]"), "Unknown AOF file type");
        var entry = new Entry(name, Long.parseLong(sequence), type.charAt(0));
        // Quoting lengthens a name, and the manifest must still be readable once it is rewritten.
        require(formatLine(entry).length() <= MAX_LINE_BYTES, TOO_LONG);
        return entry;
    }

    /** Validates {@code entry} against {@code previous}, the preceding entry of its type. */
    private static void requireValidSuccessor(Entry entry, @Nullable Entry previous)
            throws IOException {
        require(entry.type() != BASE || previous == null, "Found duplicate base file information");
        require(
                entry.type() != INCREMENT
                        || entry.sequence() > (previous == null ? 0 : previous.sequence()),
                "Found a non-monotonic sequence number");
    }

    private static void require(boolean condition, String cause) throws IOException {
        if (!condition) {
            throw new IOException(cause);
        }
    }

    List<Entry> getEntries(char type) {
        return entries.stream().filter(entry -> entry.type() == type).toList();
    }

    /** Returns the base and the increments, in load order. */
    List<Entry> getLiveEntries() {
        return Stream.concat(getEntries(BASE).stream(), getEntries(INCREMENT).stream()).toList();
    }

    /** Returns the next entry of {@code type}. A preloaded file may already have its usual name. */
    Entry createNextEntry(char type, LongFunction<String> nameBySequence) {
        long sequence = getEntries(type).isEmpty() ? 1 : getEntries(type).getLast().sequence() + 1;
        while (hasFile(nameBySequence.apply(sequence))) {
            sequence++;
        }
        return new Entry(nameBySequence.apply(sequence), sequence, type);
    }

    /** Returns whether {@code name} is a live file. */
    boolean hasFile(String name) {
        return getLiveEntries().stream().anyMatch(entry -> entry.name().equals(name));
    }

    Manifest withEntry(Entry added) {
        return new Manifest(Stream.concat(entries.stream(), Stream.of(added)).toList());
    }

    /**
     * Returns a manifest in which {@code successors} are live and all current entries are history.
     */
    Manifest withReplacement(List<Entry> successors) {
        List<Entry> all = new ArrayList<>(successors);
        all.addAll(
                1,
                entries.reversed().stream()
                        .map(entry -> new Entry(entry.name(), entry.sequence(), HISTORY))
                        .toList());
        return new Manifest(List.copyOf(all));
    }

    Manifest withoutHistory() {
        return new Manifest(getLiveEntries());
    }

    byte[] format() {
        return entries.stream()
                .map(entry -> formatLine(entry) + "\n")
                .collect(Collectors.joining())
                .getBytes(US_ASCII);
    }

    private static String formatLine(Entry entry) {
        return "file "
                + quoteName(entry.name())
                + " seq "
                + entry.sequence()
                + " type "
                + entry.type();
    }

    private static String quoteName(String name) {
        return name.matches("[!-~&&[^\"']]+") ? name : InlineWords.quote(Bytes.of(name));
    }
}
