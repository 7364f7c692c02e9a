package dev.aerie.modules.json.text;

import dev.aerie.modules.json.document.Buffer;
import dev.aerie.modules.json.document.Directory;
import dev.aerie.modules.json.document.Encoding;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Node;
import dev.aerie.modules.json.document.Page;
import dev.aerie.modules.json.document.Strings;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Appends values to a buffer as JSON text. It keeps its position in a stack of its own, so that a
 * snapshot can write a document in slices. An instance is reusable.
 */
public final class JsonWriter {
    /** A container or external string that is being written. */
    private static final class Frame {
        final Page leaf = new Page();
        Kind kind = Kind.ARRAY;
        byte[] bytes = leaf.array();
        int offset;
        int end;
        int valueCount;
        int directory;
        int leafCount;
        int nextLeafIndex;
    }

    private final Buffer out;
    private final List<Frame> frames = new ArrayList<>();
    private int frameCount;
    private int indentLevel;
    private @Nullable Layout layout;
    private @Nullable Blocks blocks;

    public JsonWriter(Buffer out) {
        this.out = out;
    }

    /** Returns the compact text of {@code value}. */
    public static Bytes toText(JsonValue value) {
        var text = new Buffer();
        new JsonWriter(text).write(value);
        return text;
    }

    /** Abandons any unfinished value. With a null {@code layout}, the text has no whitespace. */
    public void reset(@Nullable Layout layout) {
        this.layout = layout;
        frameCount = 0;
        indentLevel = 0;
    }

    public void write(JsonValue value) {
        if (value instanceof Node node) {
            start(node);
            resume(Integer.MAX_VALUE);
        } else if (value.getKind() == Kind.STRING) {
            writeString(value.getString());
        } else {
            writeOpening(value.getKind());
            int valueCount = 0;
            for (JsonValue.Children children = value.iterate(0); children.advance(); ) {
                Bytes name = children.getName();
                if (name != null) {
                    writeSeparator(Kind.OBJECT, valueCount++);
                    writeString(name);
                }
                writeSeparator(value.getKind(), valueCount++);
                write(children.getValue());
            }
            writeClosing(value.getKind(), valueCount);
        }
    }

    /** Writes {@code values} as an array. */
    public void writeArray(List<? extends JsonValue> values) {
        writeOpening(Kind.ARRAY);
        for (int i = 0; i < values.size(); i++) {
            writeSeparator(Kind.ARRAY, i);
            write(values.get(i));
        }
        writeClosing(Kind.ARRAY, values.size());
    }

    /** Starts to write {@code node}. {@link #resume} writes the rest. */
    public void start(Node node) {
        byte[] bytes = node.getArray();
        int offset = node.getOffset();
        if (isScalar(Encoding.getTag(bytes, offset))) {
            int end = Encoding.getEnd(bytes, offset);
            out.setLength(
                    ScalarPrinter.print(
                            bytes, offset, end, reserveFor(end - offset), out.length()));
        } else {
            blocks = node.getBlocks();
            pushFrame(bytes, offset);
        }
    }

    /**
     * Writes until the buffer has about {@code maxBytes}, and returns whether the value is
     * complete.
     */
    public boolean resume(int maxBytes) {
        while (frameCount > 0 && out.length() < maxBytes) {
            Frame frame = frames.get(frameCount - 1);
            if (frame.offset < frame.end) {
                writeValues(frame);
            } else if (frame.nextLeafIndex < frame.leafCount) {
                loadNextLeaf(frame);
            } else {
                writeClosing(frame.kind, frame.valueCount);
                frameCount--;
            }
        }
        return frameCount == 0;
    }

    private static boolean isScalar(int tag) {
        return !Encoding.isInlineContainer(tag) && !Encoding.isExternal(tag);
    }

    private void pushFrame(byte[] bytes, int offset) {
        if (frameCount == frames.size()) {
            frames.add(new Frame());
        }
        Frame frame = frames.get(frameCount++);
        frame.kind = Encoding.getKind(bytes, offset);
        frame.valueCount = 0;
        frame.nextLeafIndex = 0;
        if (Encoding.isExternal(Encoding.getTag(bytes, offset))) {
            frame.directory = Encoding.getDirectory(bytes, offset);
            frame.leafCount =
                    Directory.getLeafCount(Objects.requireNonNull(blocks), frame.directory);
            frame.offset = 0;
            frame.end = 0;
        } else {
            frame.leafCount = 0;
            frame.bytes = bytes;
            frame.offset = offset + Encoding.HEADER_BYTES;
            frame.end = Encoding.getEnd(bytes, offset);
        }
        writeOpening(frame.kind);
    }

    private void loadNextLeaf(Frame frame) {
        Page leaf = frame.leaf;
        Blocks document = Objects.requireNonNull(blocks);
        if (frame.kind == Kind.STRING) {
            leaf.clear();
            Strings.readChunk(document, frame.directory, frame.nextLeafIndex++, leaf);
            writeEscaped(leaf);
        } else {
            leaf.loadLeaf(document, frame.directory, frame.nextLeafIndex++);
            frame.bytes = leaf.array();
            frame.offset = 0;
            frame.end = leaf.length();
        }
    }

    /** Writes the frame's scalars up to its next other value, for which it pushes a frame. */
    private void writeValues(Frame frame) {
        byte[] bytes = frame.bytes;
        int offset = frame.offset;
        int end = frame.end;
        int valueCount = frame.valueCount;
        int nameMask = frame.kind == Kind.OBJECT ? 1 : 0;
        byte[] target = reserveFor(end - offset);
        int at = out.length();
        int nestedOffset = -1;
        while (offset < end && nestedOffset < 0) {
            if (layout != null) {
                out.setLength(at);
                writeSeparator(frame.kind, valueCount);
                target = reserveFor(end - offset);
                at = out.length();
            } else if (valueCount > 0) {
                target[at++] = (byte) ((valueCount & nameMask) == 0 ? ',' : ':');
            }
            valueCount++;
            int valueEnd = Encoding.getEnd(bytes, offset);
            if (isScalar(Encoding.getTag(bytes, offset))) {
                at = ScalarPrinter.print(bytes, offset, valueEnd, target, at);
            } else {
                nestedOffset = offset;
            }
            offset = valueEnd;
        }
        out.setLength(at);
        frame.offset = offset;
        frame.valueCount = valueCount;
        if (nestedOffset >= 0) {
            pushFrame(bytes, nestedOffset);
        }
    }

    private byte[] reserveFor(int encodedBytes) {
        return out.reserve(encodedBytes * ScalarPrinter.MAX_EXPANSION);
    }

    private void writeString(Bytes string) {
        out.append('"');
        for (int from = 0; from < string.length(); from += Encoding.MAX_INLINE_BYTES) {
            writeEscaped(
                    string.slice(
                            from, Math.min(from + Encoding.MAX_INLINE_BYTES, string.length())));
        }
        out.append('"');
    }

    private void writeEscaped(Bytes content) {
        int from = content.offset();
        out.setLength(
                ScalarPrinter.printEscaped(
                        content.array(),
                        from,
                        from + content.length(),
                        reserveFor(content.length()),
                        out.length()));
    }

    private void writeOpening(Kind kind) {
        out.append(kind == Kind.OBJECT ? '{' : kind == Kind.ARRAY ? '[' : '"');
        indentLevel++;
    }

    /** Writes what precedes a value that follows {@code valueCount} others, names included. */
    private void writeSeparator(Kind kind, int valueCount) {
        if (kind == Kind.OBJECT && valueCount % 2 == 1) {
            out.append(':');
            if (layout != null) {
                out.append(layout.space());
            }
        } else {
            if (valueCount > 0) {
                out.append(',');
            }
            writeLineBreak();
        }
    }

    private void writeClosing(Kind kind, int valueCount) {
        indentLevel--;
        if (valueCount > 0) {
            writeLineBreak();
        }
        out.append(kind == Kind.OBJECT ? '}' : kind == Kind.ARRAY ? ']' : '"');
    }

    private void writeLineBreak() {
        if (layout != null) {
            out.append(layout.newline());
            for (int i = 0; i < indentLevel; i++) {
                out.append(layout.indent());
            }
        }
    }
}
