package dev.aerie.redis.commands.regex;

import dev.aerie.redis.commands.regex.RegexNode.Alternation;
import dev.aerie.redis.commands.regex.RegexNode.Assertion;
import dev.aerie.redis.commands.regex.RegexNode.ByteSet;
import dev.aerie.redis.commands.regex.RegexNode.Neighbor;
import dev.aerie.redis.commands.regex.RegexNode.Repetition;
import dev.aerie.redis.commands.regex.RegexNode.Sequence;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** The Thompson automaton of a regular expression. A set of its states is a {@link BitSet}. */
final class Nfa {
    /** Limits the syntax nodes after counted repetitions are expanded, and so the states. */
    static final int MAX_NODES = 10_000;

    /** Goes to {@code next} if {@code condition} matches; without one, to {@code other} too. */
    private record State(@Nullable RegexNode condition, int next, int other) {}

    private static final int ACCEPTING = 0;

    private final List<State> states = new ArrayList<>();
    private final int start;
    private final BitSet visited = new BitSet();
    private final IntArrayList pending = new IntArrayList();
    private int nodeCount;

    Nfa(RegexNode root) {
        addState(null, ACCEPTING, ACCEPTING);
        start = compile(root, ACCEPTING);
    }

    /**
     * Returns the states that follow {@code current} or the start on {@code symbol}, or null if a
     * match ends before it. {@code previous} and {@code next} are the neighbors of that position.
     */
    @Nullable BitSet advance(BitSet current, Neighbor previous, Neighbor next, int symbol) {
        var following = new BitSet();
        visited.clear();
        pending.clear();
        enqueue(start);
        for (int id = current.nextSetBit(0); id >= 0; id = current.nextSetBit(id + 1)) {
            enqueue(id);
        }
        for (int i = 0; i < pending.size(); i++) {
            State state = states.get(pending.getInt(i));
            if (state.condition() instanceof ByteSet(BitSet members)) {
                if (members.get(symbol)) {
                    following.set(state.next());
                }
            } else if (!(state.condition() instanceof Assertion assertion)
                    || assertion.holdsBetween(previous, next)) {
                enqueue(state.next());
                enqueue(state.other());
            }
        }
        return visited.get(ACCEPTING) ? null : following;
    }

    private void enqueue(int id) {
        if (!visited.get(id)) {
            visited.set(id);
            pending.addInt(id);
        }
    }

    /**
     * Adds the states that match {@code node} and then go to {@code next}, and returns the first.
     */
    private int compile(RegexNode node, int next) {
        if (++nodeCount > MAX_NODES) {
            throw RegexParser.createError(
                    "Repetitions expand to more than " + MAX_NODES + " nodes");
        }
        return switch (node) {
            case ByteSet _, Assertion _ -> addState(node, next, next);
            case Sequence(List<RegexNode> parts) -> {
                int first = next;
                for (RegexNode part : parts.reversed()) {
                    first = compile(part, first);
                }
                yield first;
            }
            case Alternation(List<RegexNode> choices) -> {
                int first = compile(choices.getFirst(), next);
                for (RegexNode choice : choices.subList(1, choices.size())) {
                    first = addState(null, compile(choice, next), first);
                }
                yield first;
            }
            case Repetition repetition -> compileRepetition(repetition, next);
        };
    }

    private int compileRepetition(Repetition repetition, int next) {
        int first = next;
        int requiredCount = repetition.minCount();
        if (repetition.maxCount() == Repetition.UNBOUNDED) {
            int loop = addState(null, next, next);
            int body = compile(repetition.operand(), loop);
            states.set(loop, new State(null, body, next));
            first = requiredCount-- > 0 ? body : loop;
        }
        for (int count = repetition.minCount(); count < repetition.maxCount(); count++) {
            first = addState(null, compile(repetition.operand(), first), next);
        }
        for (; requiredCount > 0; requiredCount--) {
            first = compile(repetition.operand(), first);
        }
        return first;
    }

    private int addState(@Nullable RegexNode condition, int next, int other) {
        states.add(new State(condition, next, other));
        return states.size() - 1;
    }
}
