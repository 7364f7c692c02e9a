package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import java.util.Arrays;

/** The names and indexes that lead from the root to one value. It can be cleared and reused. */
public final class Location {
    private static final int NAME = Integer.MIN_VALUE;

    private final Buffer names = new Buffer();

    /** For each step, its index or {@link #NAME}, and the end of its name in {@link #names}. */
    private int[] steps;

    private int size;

    public Location() {
        steps = new int[8];
    }

    /** Returns a copy of the first {@code stepCount} steps. */
    public Location copyPrefix(int stepCount) {
        var copy = new Location();
        copy.names.append(names.array(), 0, getNameStart(stepCount));
        copy.steps = Arrays.copyOf(steps, 2 * stepCount);
        copy.size = stepCount;
        return copy;
    }

    public int size() {
        return size;
    }

    /** Returns about how much of the heap it takes. */
    public long estimateBytes() {
        return 128L + names.array().length + (long) Integer.BYTES * steps.length;
    }

    public void clear() {
        names.clear();
        size = 0;
    }

    public void addName(byte[] bytes, int offset, int length) {
        names.append(bytes, offset, length);
        addStep(NAME);
    }

    public void addName(Bytes name) {
        addName(name.array(), name.offset(), name.length());
    }

    /** Adds an index. A negative one counts from the end, and stops at the first element. */
    public void addIndex(int index) {
        addStep(Math.max(index, NAME + 1));
    }

    private void addStep(int index) {
        if (2 * size == steps.length) {
            steps = Arrays.copyOf(steps, 4 * size + 2);
        }
        steps[2 * size] = index;
        steps[2 * size + 1] = names.length();
        size++;
    }

    public void removeLast() {
        names.setLength(getNameStart(--size));
    }

    public boolean isName(int step) {
        return getIndex(step) == NAME;
    }

    public int getIndex(int step) {
        return steps[2 * step];
    }

    public Bytes getName(int step) {
        return getName(step, new BytesView());
    }

    Bytes getName(int step, BytesView view) {
        return view.wrap(
                names.array(), getNameStart(step), getNameStart(step + 1) - getNameStart(step));
    }

    private int getNameStart(int step) {
        return step == 0 ? 0 : steps[2 * step - 1];
    }

    /** Returns whether this location is {@code other} or lies within it. */
    public boolean startsWith(Location other) {
        return size >= other.size && countCommonSteps(other) == other.size;
    }

    public int countCommonSteps(Location other) {
        int step = 0;
        while (step < size && step < other.size && compareStep(other, step) == 0) {
            step++;
        }
        return step;
    }

    /**
     * Orders locations so that an edit at one leaves all later ones valid: a value comes before its
     * container, and an element before those with lower indexes.
     */
    public int compareForEditing(Location other) {
        int step = countCommonSteps(other);
        return step == size || step == other.size ? other.size - size : compareStep(other, step);
    }

    private int compareStep(Location other, int step) {
        if (!isName(step) || !other.isName(step)) {
            return Integer.compare(other.getIndex(step), getIndex(step));
        }
        return Arrays.compareUnsigned(
                names.array(),
                getNameStart(step),
                getNameStart(step + 1),
                other.names.array(),
                other.getNameStart(step),
                other.getNameStart(step + 1));
    }

    /** Returns a JSONPath that selects this location. */
    public Bytes toPath() {
        var path = new BytesBuilder().append("$");
        for (int step = 0; step < size; step++) {
            if (isName(step)) {
                String name = getName(step).toString().replace("\\", "\\\\").replace("\"", "\\\"");
                path.append("[\"" + name + "\"]");
            } else {
                path.append("[" + getIndex(step) + "]");
            }
        }
        return path;
    }
}
