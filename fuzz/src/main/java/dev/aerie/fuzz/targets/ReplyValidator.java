package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;

import dev.aerie.fuzz.harness.Inputs;
import java.util.regex.Pattern;

/** Validates the RESP syntax of a server's output, independently of the server's own code. */
final class ReplyValidator {
    private static final Pattern SIZE = Pattern.compile("-1|0|[1-9][0-9]*");

    private final String text;
    private int position;

    private ReplyValidator(byte[] bytes) {
        text = Inputs.text(bytes);
    }

    /** Returns the number of replies that are not errors. */
    static int countNonErrorReplies(byte[] bytes) {
        int count = 0;
        for (var replies = new ReplyValidator(bytes); replies.position < bytes.length; ) {
            count += replies.skip() == '-' ? 0 : 1;
        }
        return count;
    }

    /** Passes one reply, and returns its type. */
    private char skip() {
        int end = text.indexOf("\r\n", position);
        check(end > position, "A reply is truncated");
        char type = text.charAt(position);
        String line = text.substring(position + 1, end);
        position = end + 2;
        check(line.indexOf('\r') < 0 && line.indexOf('\n') < 0, "A line holds a line break");
        if ("+-:,(#_".indexOf(type) >= 0) {
            return type;
        }
        check(
                "$=*~>%".indexOf(type) >= 0 && SIZE.matcher(line).matches(),
                "Invalid reply header: " + type + line);
        int size = Integer.parseInt(line);
        if (type != '$' && type != '=') {
            for (int left = type == '%' ? 2 * size : size; left > 0; left--) {
                skip();
            }
        } else if (size >= 0) {
            check(
                    text.startsWith("\r\n", position + size),
                    "A bulk string differs from its declared length");
            position += size + 2;
        }
        return type;
    }
}
