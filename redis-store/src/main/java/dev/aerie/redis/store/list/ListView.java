package dev.aerie.redis.store.list;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.Encoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.listpack.ResizableBlock;
import dev.aerie.redis.store.memory.Memory;
import java.util.Objects;

/** A handle on a list, which converts it between its two encodings as it grows and shrinks. */
final class ListView extends ValueView implements ListValue {
    private final Memory memory;
    private final ListpackSizeLimit limit;
    private final ListpackListEncoding packed;
    private final ResizableBlock block;
    private final QuicklistEncoding large;
    private final NodeDirectory directory;
    private final QuicklistNodes nodes;
    private final Listpacks listpacks;
    private final ListpackOperations listpackOperations;
    private final QuicklistEditor editor;
    private final NodeReader reader;
    private final ListCursor cursor;
    private final BytesBuilder lastNode = new BytesBuilder();
    private final BytesBuilder moved = new BytesBuilder();

    ListView(
            KeyHandle handle,
            StoreContext context,
            ListpackSizeLimit limit,
            ListpackListEncoding packed,
            QuicklistEncoding large) {
        super(handle, Type.LIST);
        this.memory = context.memory();
        this.limit = limit;
        this.packed = packed;
        this.large = large;
        block = packed.blockOf(handle);
        directory = large.directory();
        nodes = large.nodes();
        listpacks = new Listpacks(memory);
        listpackOperations = new ListpackOperations(memory);
        reader = new NodeReader(handle, context, nodes);
        editor = new QuicklistEditor(large, reader, limit, listpacks, listpackOperations);
        cursor =
                new ListCursor(
                        directory, reader, listpacks, listpackOperations, context.listpackSender());
    }

    @Override
    public long size() {
        Encoding encoding = checkedEncoding();
        if (encoding == packed) {
            return listpacks.count(handle.address());
        }
        return encoding == null ? 0 : directory.size(handle.body());
    }

    @Override
    public ByteSource get(long index) {
        range(index, 1).next();
        return cursor.element();
    }

    @Override
    public ByteSource peek(End end) {
        Objects.checkIndex(0, size());
        return listpackOperations.peek(
                isPacked()
                        ? handle.address()
                        : reader.read(handle.body(), editor.nodeAt(handle.body(), end)),
                end);
    }

    @Override
    public void push(End end, Bytes element) {
        handle.reserve(element.length());
        if (convertForElement(element)) {
            listpackOperations.push(block, end, element);
        } else {
            editor.push(beginWrite(), end, element);
        }
    }

    @Override
    public void drop(End end, long count) {
        long size = size();
        if (count <= 0 || size == 0) {
            return;
        }
        if (count >= size) {
            handle.beforeWrite();
            makeEmpty();
        } else if (isPacked()) {
            listpackOperations.drop(block, end, (int) count);
        } else {
            editor.drop(beginWrite(), end, count);
            packIfSmall();
        }
        handle.countLastWriteAs(Math.min(count, size));
    }

    @Override
    public void transfer(End from, ListValue target, End to) {
        handle.reserve(2L * peek(from).length()); // one copy on the heap, and one in the target
        try {
            moved.append(peek(from));
            drop(from, 1);
            target.push(to, moved);
            handle.markMovedTo(((ListView) target).handle);
        } finally {
            moved.clear();
        }
    }

    @Override
    public void set(long index, Bytes element) {
        Objects.checkIndex(index, size());
        if (convertForElement(element)) {
            listpacks.replace(block, listpacks.seek(handle.address(), (int) index), element);
        } else {
            editor.set(beginWrite(), index, element);
            packIfSmall();
        }
    }

    @Override
    public void insert(long index, Bytes element) {
        Objects.checkIndex(index, size() + 1);
        if (convertForElement(element)) {
            listpacks.insert(block, listpacks.seek(handle.address(), (int) index), element);
        } else {
            editor.insert(beginWrite(), index, element);
        }
    }

    @Override
    public long remove(Bytes element, End from, long maxCount) {
        if (isPacked()) {
            return listpackOperations.remove(block, element, from, maxCount);
        }
        if (maxCount <= 0 || !walk(from, Long.MAX_VALUE).nextEqual(element)) {
            return 0;
        }
        long removed = editor.remove(beginWrite(), cursor.index(), element, from, maxCount);
        handle.countLastWriteAs(removed);
        packIfSmall();
        return removed;
    }

    @Override
    public Cursor walk(End from, long count) {
        long size = size();
        return start(from, from == End.LEFT ? 0 : size - 1, Math.clamp(count, 0, size));
    }

    @Override
    public Cursor range(long first, long count) {
        return start(End.LEFT, Objects.checkFromIndexSize(first, count, size()), count);
    }

    private Cursor start(End from, long first, long count) {
        cursor.start(from, first, count);
        if (isPacked()) {
            cursor.seekInListpack(handle.address());
        } else if (count > 0) {
            cursor.seekInQuicklist(handle.body());
        }
        return cursor;
    }

    /** Stores a validated {@code listpack} in a missing key, unless it exceeds the limits. */
    boolean tryStoreListpack(Bytes listpack, int elementCount) {
        boolean fits = limit.allowsPacked(listpack.length(), elementCount);
        if (fits) {
            handle.storeInline(packed, listpack);
        }
        return fits;
    }

    private boolean isPacked() {
        return checkedEncoding() == packed;
    }

    private long beginWrite() {
        handle.beforeWrite();
        return handle.body();
    }

    /**
     * Creates the list if it is missing, and converts it to the encoding that suits one more
     * element.
     */
    private boolean convertForElement(Bytes element) {
        if (checkedEncoding() == null) {
            makeEmpty();
        }
        if (!isPacked()) {
            return false;
        }
        // Like Redis, it leaves out the few bytes that frame the element.
        if (limit.allowsPacked(
                (long) block.length() + element.length(), listpacks.count(handle.address()) + 1)) {
            return true;
        }
        handle.beforeWrite(); // may reject the write, so it comes before anything is allocated
        handle.countLastWriteAs(0);
        handle.convert(large, editor.create(handle.address()));
        return false;
    }

    private void makeEmpty() {
        listpacks.initialize(handle.convert(packed, Listpacks.EMPTY_BYTES));
    }

    private void packIfSmall() {
        long body = handle.body();
        if (directory.nodeCount(body) == 0) {
            makeEmpty();
        } else if (directory.nodeCount(body) == 1) {
            long listpack = nodes.listpackAddress(body, 0);
            int bytes = listpacks.bytes(listpack);
            if (limit.allowsShrinkToListpack(bytes, listpacks.count(listpack))) {
                memory.read(reader.read(body, 0), bytes, lastNode); // converting frees the node
                memory.write(handle.convert(packed, bytes), lastNode);
            }
        }
    }
}
