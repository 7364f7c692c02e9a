package dev.aerie.redis.core.acl;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Tokenizes ACL rules. Rules and names are held in Latin-1, with one character for each byte. */
public final class RuleSyntax {
    private static final Pattern SPACES = Pattern.compile("\\s+");
    private static final Pattern SEPARATOR = Pattern.compile("[\\s\\x00]");

    private RuleSyntax() {}

    public static List<String> splitWords(String text) {
        return SPACES.splitAsStream(text).filter(word -> !word.isEmpty()).toList();
    }

    /** Whether the text would stay in one piece in a file. */
    public static boolean isOneWord(String text) {
        return !SEPARATOR.matcher(text).find();
    }

    static String toLowerCase(String text) {
        return shiftLetters(text, 'A', 'a');
    }

    static String toUpperCase(String text) {
        return shiftLetters(text, 'a', 'A');
    }

    /** Changes ASCII letters only, since other bytes may be parts of longer characters. */
    private static String shiftLetters(String text, char from, char to) {
        char[] letters = text.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            if (letters[i] >= from && letters[i] <= from + ('z' - 'a')) {
                letters[i] = (char) (letters[i] - from + to);
            }
        }
        return new String(letters);
    }

    public static String formatName(Enum<?> constant) {
        return toLowerCase(constant.name());
    }

    /** Makes one rule of each selector whose parentheses span several words. */
    public static List<String> joinSelectors(List<String> words) {
        List<String> rules = new ArrayList<>();
        for (int i = 0; i < words.size(); i++) {
            int first = i;
            while (words.get(first).startsWith("(") && !words.get(i).endsWith(")")) {
                if (++i == words.size()) {
                    throw new RuleException(
                            "Unmatched parenthesis in acl selector starting at '"
                                    + words.get(first)
                                    + "'.");
                }
            }
            rules.add(String.join(" ", words.subList(first, i + 1)));
        }
        return rules;
    }
}
