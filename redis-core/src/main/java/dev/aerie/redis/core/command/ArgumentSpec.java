package dev.aerie.redis.core.command;

import java.util.List;

/**
 * A node of the tree of arguments that COMMAND DOCS shows.
 *
 * @param token the word that comes before the argument, or empty
 * @param repeatsToken whether each repetition has the token again
 * @param children the parts of a block, or the choices of a one-of
 */
public record ArgumentSpec(
        String name,
        String type,
        String token,
        boolean optional,
        boolean multiple,
        boolean repeatsToken,
        List<ArgumentSpec> children) {
    static final String PURE_TOKEN = "pure-token";
    static final String BLOCK = "block";
    static final String ONE_OF = "oneof";

    static ArgumentSpec createLeaf(String name, String type, String token) {
        return new ArgumentSpec(name, type, token, false, false, false, List.of());
    }

    static ArgumentSpec createGroup(String type, List<ArgumentSpec> children) {
        String name = String.join("-", children.stream().map(ArgumentSpec::name).toList());
        return new ArgumentSpec(name, type, "", false, false, false, children);
    }

    /** Whether it is a word that stands exactly once, and so can lead another argument. */
    boolean isPlainToken() {
        return type.equals(PURE_TOKEN) && !optional && !multiple;
    }

    boolean canTakeToken() {
        return token.isEmpty() && !optional;
    }

    ArgumentSpec withToken(ArgumentSpec tokenSpec) {
        return new ArgumentSpec(name, type, tokenSpec.token, optional, multiple, false, children);
    }

    ArgumentSpec asOptional() {
        return new ArgumentSpec(name, type, token, true, multiple, repeatsToken, children);
    }

    ArgumentSpec asRepeated() {
        if (multiple) {
            return createGroup(BLOCK, List.of(this)).asRepeated();
        }
        boolean hasToken = !token.isEmpty() && !type.equals(PURE_TOKEN);
        return new ArgumentSpec(name, type, token, optional, true, hasToken, children);
    }
}
