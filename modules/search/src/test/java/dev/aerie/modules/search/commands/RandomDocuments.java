package dev.aerie.modules.search.commands;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Seeded random documents, and queries that each come with a brute-force predicate. */
final class RandomDocuments {
    /** Each inner list has the words of one stem, which is the first. */
    private static final List<List<String>> FAMILIES =
            List.of(
                    List.of("walk", "walks", "walking"),
                    List.of("wall", "walls"),
                    List.of("tall"),
                    List.of("talk", "talked"),
                    List.of("red"),
                    List.of("reed"),
                    List.of("blue"));

    private static final List<String> WORDS = FAMILIES.stream().flatMap(List::stream).toList();

    /** An indexed document. An empty list is a missing field. */
    record Document(
            List<String> title,
            List<String> body,
            List<String> tags,
            List<Integer> numbers,
            int longitude,
            int latitude) {
        Stream<List<String>> getTexts(@Nullable String field) {
            return field == null
                    ? Stream.of(title, body)
                    : Stream.of(field.equals("title") ? title : body);
        }
    }

    /** The text of a query in dialect 2, and what it means. */
    record Query(String text, Predicate<Document> predicate) {}

    private final SplittableRandom random;

    RandomDocuments(SplittableRandom random) {
        this.random = random;
    }

    Document createDocument(int maxNumberCount) {
        return new Document(
                drawList(3, this::drawWord),
                drawList(8, this::drawWord),
                drawList(3, this::drawTag),
                drawList(maxNumberCount, () -> random.nextInt(-50, 50)),
                random.nextInt(-18, 19) * 10,
                random.nextInt(-8, 9) * 10);
    }

    Query createQuery(int depth) {
        if (depth == 0 || random.nextInt(4) == 0) {
            return random.nextBoolean() ? createTextQuery() : createFieldQuery();
        }
        Query left = createQuery(depth - 1);
        Query right = createQuery(depth - 1);
        return switch (random.nextInt(6)) {
            case 0, 1 ->
                    new Query(
                            "(" + left.text + " " + right.text + ")",
                            left.predicate.and(right.predicate));
            case 2, 3 ->
                    new Query(
                            "(" + left.text + " | " + right.text + ")",
                            left.predicate.or(right.predicate));
            case 4 -> new Query("-(" + left.text + ")", left.predicate.negate());
            default -> new Query("(" + left.text + " ~" + right.text + ")", left.predicate);
        };
    }

    private Query createTextQuery() {
        String field = random.nextBoolean() ? null : random.nextBoolean() ? "title" : "body";
        String word = drawWord();
        String other = drawWord();
        List<String> family =
                FAMILIES.stream()
                        .filter(words -> words.contains(word))
                        .findAny()
                        .orElse(List.of(word));
        String prefix = field == null ? "" : "@" + field + ":";
        return switch (random.nextInt(7)) {
            case 0 ->
                    matchWords(
                            prefix + word.substring(0, 2) + "*",
                            field,
                            each -> each.startsWith(word.substring(0, 2)));
            case 1 ->
                    matchWords(
                            prefix + "*" + word.substring(1),
                            field,
                            each -> each.endsWith(word.substring(1)));
            case 2 ->
                    matchWords(
                            prefix + "*" + word.substring(1, 3) + "*",
                            field,
                            each -> each.contains(word.substring(1, 3)));
            case 3 ->
                    matchWords(
                            prefix + "%" + word + "%", field, each -> isWithinOneEdit(each, word));
            case 4 ->
                    new Query(
                            prefix + "\"" + word + " " + other + "\"",
                            document ->
                                    document.getTexts(field)
                                            .anyMatch(words ->
                                                    Collections.indexOfSubList(
                                                                    words, List.of(word, other))
                                                            >= 0));
            default -> matchWords(prefix + word, field, family::contains);
        };
    }

    private static Query matchWords(String text, @Nullable String field, Predicate<String> test) {
        return new Query(
                text, document -> document.getTexts(field).flatMap(List::stream).anyMatch(test));
    }

    private Query createFieldQuery() {
        String tag = drawTag();
        String other = drawTag();
        int min = random.nextInt(-55, 50);
        int max = min + random.nextInt(1 << random.nextInt(7));
        int longitude = random.nextInt(-180, 180);
        int latitude = random.nextInt(-85, 85);
        int kilometers = random.nextInt(1, 9_000);
        return switch (random.nextInt(7)) {
            case 0, 1 ->
                    new Query(
                            "@tags:{" + tag + "|" + other + "}",
                            document ->
                                    document.tags.contains(tag) || document.tags.contains(other));
            case 2 ->
                    new Query(
                            "@tags:{" + tag + "*}",
                            document ->
                                    document.tags.stream().anyMatch(each -> each.startsWith(tag)));
            case 3 -> new Query("ismissing(@tags)", document -> document.tags.isEmpty());
            case 4 ->
                    new Query(
                            "@at:[" + longitude + " " + latitude + " " + kilometers + " km]",
                            document ->
                                    measureKilometers(document, longitude, latitude) <= kilometers);
            case 5 ->
                    new Query(
                            "@n:[(" + min + " " + max + "]",
                            document ->
                                    document.numbers.stream()
                                            .anyMatch(number -> number > min && number <= max));
            default ->
                    new Query(
                            "@n:[" + min + " (" + max + "]",
                            document ->
                                    document.numbers.stream()
                                            .anyMatch(number -> number >= min && number < max));
        };
    }

    /** The spherical law of cosines, where the index uses haversines. */
    private static double measureKilometers(Document document, int longitude, int latitude) {
        double first = Math.toRadians(latitude);
        double second = Math.toRadians(document.latitude);
        double cosine =
                Math.sin(first) * Math.sin(second)
                        + Math.cos(first)
                                * Math.cos(second)
                                * Math.cos(Math.toRadians(longitude - document.longitude));
        return 6_372.797560856 * Math.acos(Math.min(1, cosine));
    }

    private static boolean isWithinOneEdit(String first, String second) {
        int common = Arrays.mismatch(first.toCharArray(), second.toCharArray());
        if (common < 0) {
            return true;
        }
        String left = first.substring(common);
        String right = second.substring(common);
        String leftRest = left.isEmpty() ? "" : left.substring(1);
        String rightRest = right.isEmpty() ? "" : right.substring(1);
        return leftRest.equals(rightRest) || leftRest.equals(right) || left.equals(rightRest);
    }

    /** Rare words come and go, so their ids are reused. */
    private String drawWord() {
        return random.nextInt(5) == 0
                ? "x" + random.nextInt(100, 900)
                : WORDS.get(random.nextInt(WORDS.size()));
    }

    private String drawTag() {
        return "category" + random.nextInt(1 << random.nextInt(1, 10));
    }

    private <T> List<T> drawList(int maxSize, Supplier<T> element) {
        return Stream.generate(element).limit(random.nextInt(maxSize + 1)).toList();
    }
}
