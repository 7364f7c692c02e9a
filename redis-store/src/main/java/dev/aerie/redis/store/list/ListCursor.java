package dev.aerie.redis.store.list;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.store.listpack.ListpackSender;
import dev.aerie.redis.store.listpack.Listpacks;

/** Iterates in either direction, within one listpack or across the nodes of a large list. */
final class ListCursor implements ListValue.Cursor {
    private final NodeDirectory directory;
    private final NodeReader reader;
    private final Listpacks listpacks;
    private final ListpackOperations listpackOperations;
    private final ListpackSender sender;

    private long body;
    private int node;
    private long listpack;

    /** The offset of the current element. */
    private int at;

    /** The offset of the edge between the elements that have been passed and those to come. */
    private int boundary;

    private int step;
    private long index;
    private long remaining;

    ListCursor(
            NodeDirectory directory,
            NodeReader reader,
            Listpacks listpacks,
            ListpackOperations listpackOperations,
            ListpackSender sender) {
        this.sender = sender;
        this.directory = directory;
        this.reader = reader;
        this.listpacks = listpacks;
        this.listpackOperations = listpackOperations;
    }

    /**
     * Starts an iteration over {@code count} elements at index {@code first}, away from {@code
     * from}.
     */
    void start(End from, long first, long count) {
        step = from == End.LEFT ? 1 : -1;
        index = first - step;
        remaining = count;
    }

    void seekInListpack(long listpack) {
        seek(listpack, 0);
    }

    void seekInQuicklist(long list) {
        body = list;
        node = directory.nodeOf(body, index + step);
        seek(reader.read(body, node), directory.startIndex(body, node));
    }

    private void seek(long listpack, long start) {
        this.listpack = listpack;
        boundary = listpacks.seek(listpack, (int) ((step > 0 ? index + 1 : index) - start));
    }

    @Override
    public boolean next() {
        if (remaining == 0) {
            return false;
        }
        remaining--;
        index += step;
        if (step > 0) {
            if (boundary == listpacks.end(listpack)) {
                listpack = reader.read(body, ++node);
                boundary = Listpacks.FIRST;
            }
            at = boundary;
            boundary = listpacks.next(listpack, at);
        } else {
            if (boundary == Listpacks.FIRST) {
                listpack = reader.read(body, --node);
                boundary = listpacks.end(listpack);
            }
            at = listpacks.previous(listpack, boundary);
            boundary = at;
        }
        return true;
    }

    @Override
    public boolean nextEqual(Bytes expected) {
        long number = Longs.parse(expected);
        while (next()) {
            if (listpackOperations.matches(listpack, at, expected, number)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public ByteSource element() {
        return listpackOperations.element(listpack, at);
    }

    @Override
    public void sendRemaining(Reply reply) {
        // Each step enters a node. Going forward, the sender then takes the rest of it.
        while (next()) {
            if (step > 0) {
                int count = sender.send(listpack, at, remaining + 1, reply) - 1;
                remaining -= count;
                index += count;
                boundary = listpacks.end(listpack);
            } else {
                reply.bulk(element());
            }
        }
    }

    @Override
    public long index() {
        return index;
    }
}
