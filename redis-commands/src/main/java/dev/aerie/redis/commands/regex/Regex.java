package dev.aerie.redis.commands.regex;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.commands.regex.RegexNode.Neighbor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A regular expression that searches bytes in time linear in their number, for one thread.
 *
 * <p>It runs a DFA whose states are built on demand from sets of {@link Nfa} states, and starts
 * over when it has too many. {@code java.util.regex} backtracks, so a client's pattern could stall
 * the server, and no Java library has Redis's syntax or matches bytes that are not UTF-8.
 */
public final class Regex {
    /** An upper estimate of the heap that one instance holds. */
    public static final int MAX_HEAP_BYTES = 1 << 20;

    private static final int MAX_STATES = 128;

    /** The symbol after the last byte. */
    private static final int END_OF_TEXT = ByteClasses.BYTE_COUNT;

    private record StateKey(BitSet nfaStates, Neighbor previous) {}

    /** The length of a state's row in {@link #transitions}. A state is the offset of its row. */
    private static final int ROW_LENGTH = END_OF_TEXT + 1;

    private static final StateKey INITIAL_KEY = new StateKey(new BitSet(), Neighbor.NONE);
    private static final int INITIAL = 0;

    /** No transition leads to the initial state, so its number also marks a missing transition. */
    private static final int MISSING = INITIAL;

    private static final int MATCHED = -1;

    private final Nfa nfa;
    private final List<StateKey> keys = new ArrayList<>(List.of(INITIAL_KEY));
    private final Map<StateKey, Integer> statesByKey = new HashMap<>();
    private int[] transitions = new int[ROW_LENGTH];

    private Regex(Nfa nfa) {
        this.nfa = nfa;
    }

    /**
     * Compiles {@code pattern}.
     *
     * @throws dev.aerie.redis.api.CommandException if it is invalid or exceeds a limit
     */
    public static Regex compile(Bytes pattern, boolean ignoresCase) {
        return new Regex(new Nfa(new RegexParser(pattern, ignoresCase).parse()));
    }

    /** Returns whether any part of {@code text} matches. */
    public boolean find(Bytes text) {
        byte[] bytes = text.array();
        int state = INITIAL;
        for (int i = text.offset(), end = i + text.length(); i < end; i++) {
            state = advance(state, bytes[i] & 0xff);
            if (state == MATCHED) {
                return true;
            }
        }
        return advance(state, END_OF_TEXT) == MATCHED;
    }

    private int advance(int state, int symbol) {
        int following = transitions[state + symbol];
        return following != MISSING ? following : addTransition(state, symbol);
    }

    private int addTransition(int state, int symbol) {
        StateKey key = keys.get(state / ROW_LENGTH);
        Neighbor next = classify(symbol);
        BitSet nfaStates = nfa.advance(key.nfaStates(), key.previous(), next, symbol);
        boolean startsOver = keys.size() == MAX_STATES;
        if (startsOver) {
            keys.subList(1, MAX_STATES).clear();
            statesByKey.clear();
            Arrays.fill(transitions, MISSING);
        }
        int following =
                nfaStates == null
                        ? MATCHED
                        : statesByKey.computeIfAbsent(
                                new StateKey(nfaStates, next), this::addState);
        if (!startsOver) {
            transitions[state + symbol] = following;
        }
        return following;
    }

    private int addState(StateKey key) {
        int state = keys.size() * ROW_LENGTH;
        keys.add(key);
        if (state == transitions.length) {
            transitions = Arrays.copyOf(transitions, 2 * state);
        }
        return state;
    }

    private static Neighbor classify(int symbol) {
        return switch (symbol) {
            case END_OF_TEXT -> Neighbor.NONE;
            case '\n' -> Neighbor.NEWLINE;
            default -> ByteClasses.isWordByte(symbol) ? Neighbor.WORD : Neighbor.OTHER;
        };
    }
}
