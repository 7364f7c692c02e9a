package dev.aerie.modules.search.highlight;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.List;

/** The markup around each matched token. */
record Tags(Bytes open, Bytes close) {
    static final Tags NONE = new Tags(Bytes.EMPTY, Bytes.EMPTY);
    static final Tags BOLD = new Tags(Bytes.of("<b>"), Bytes.of("</b>"));

    /** Returns the range {@code [from, to)} of {@code text}, with {@code matches} marked up. */
    Bytes apply(Bytes text, int from, int to, List<MatchedToken> matches) {
        var result = new BytesBuilder();
        int offset = from;
        for (MatchedToken match : matches) {
            result.append(text.slice(offset, match.start()))
                    .append(open)
                    .append(text.slice(match.start(), match.end()))
                    .append(close);
            offset = match.end();
        }
        return result.append(text.slice(offset, to));
    }
}
