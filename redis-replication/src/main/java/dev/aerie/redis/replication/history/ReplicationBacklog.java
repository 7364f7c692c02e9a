package dev.aerie.redis.replication.history;

import dev.aerie.ae.net.buffer.SendBuffer;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.Lifecycle;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The replication backlog: the latest bytes of the stream, in one list of blocks that all replicas
 * share. It keeps {@code repl-backlog-size} bytes, plus whatever a reader has not sent.
 *
 * <p>A position is a replication offset: the number of bytes that precede it in the stream.
 */
public final class ReplicationBacklog {

    private static final long MIN_SIZE_BYTES = 16 * 1024;

    private static final class Block {
        final BlockPool.Memory memory;
        final long start;
        @Nullable Block next;

        Block(BlockPool.Memory memory, long start) {
            this.memory = memory;
            this.start = start;
        }

        long end() {
            return start + memory.bytes().byteSize();
        }
    }

    /** One replica's position in the stream. */
    public final class Reader {
        private Block block = head;
        private long position;

        private Reader(long position) {
            this.position = position;
            seek();
        }

        public long getUnreadBytes() {
            return getEndOffset() - position;
        }

        /** Returns the number of bytes written to {@code drain}, or its negative error code. */
        public long sendTo(SendBuffer.Drain drain, long maxBytes) {
            long total = 0;
            while (getUnreadBytes() > 0 && total < maxBytes) {
                seek();
                int length =
                        (int)
                                Math.min(
                                        Math.min(block.end(), getEndOffset()) - position,
                                        maxBytes - total);
                int count = drain.write(block.memory.bytes(), position - block.start, length);
                if (count < 0) {
                    return count;
                }
                position += count;
                total += count;
                if (count < length) {
                    break;
                }
            }
            return total;
        }

        public void close() {
            readers.remove(this);
            trim();
        }

        private void seek() {
            while (position >= block.end() && block.next != null) {
                block = block.next;
            }
        }
    }

    private final BlockPool pool = new BlockPool();

    private final List<Reader> readers = new ArrayList<>();
    private final Setting<Long> size;
    private Block head = new Block(BlockPool.NONE, 0);
    private Block tail = head;
    private MemorySegment segment = tail.memory.bytes();
    private int tailBytes;

    public ReplicationBacklog(Settings settings) {
        size =
                Setting.ofMemory("repl-backlog-size", 1 << 20, 1, Long.MAX_VALUE)
                        .summary(
                                "The size of the replication backlog, which allows a partial resynchronization after a disconnection.")
                        .declareIn(settings);
    }

    public void register(
            InfoRegistry info, Cron cron, Lifecycle lifecycle, MemoryAccounting memory) {
        cron.schedule(Duration.ZERO, "trimming the backlog", this::trim);
        cron.schedule(Duration.ofSeconds(2), "spare backlog blocks", pool::freeSpareBlocks);
        lifecycle.onStop(() -> {
            reset(getEndOffset());
            pool.freeSpareBlocks();
        });
        memory.add("replication.backlog", this::getBacklogBytes);
        memory.addUncounted("clients.slaves", this::getReplicaBufferBytes);
        memory.declareOffHeap(pool::usedBytes);
        info.section("memory", this::addInfoFields);
    }

    public long getCapacityBytes() {
        return Math.max(size.get(), MIN_SIZE_BYTES);
    }

    /** The earliest position at which a reader can begin. */
    public long getStartOffset() {
        long startOffset = getEndOffset() - getCapacityBytes();
        for (int i = 0; i < readers.size(); i++) {
            startOffset = Math.min(startOffset, readers.get(i).position);
        }
        return Math.max(startOffset, head.start);
    }

    public long getEndOffset() {
        return tail.start + tailBytes;
    }

    public Reader createReader(long position) {
        var reader = new Reader(position);
        readers.add(reader);
        return reader;
    }

    public void append(byte[] bytes, int from, int to) {
        int position = from;
        while (to - position > segment.byteSize() - tailBytes) {
            int count = (int) segment.byteSize() - tailBytes;
            MemorySegment.copy(bytes, position, segment, ValueLayout.JAVA_BYTE, tailBytes, count);
            tailBytes += count;
            position += count;
            addBlock();
        }
        MemorySegment.copy(
                bytes, position, segment, ValueLayout.JAVA_BYTE, tailBytes, to - position);
        tailBytes += to - position;
    }

    /** Discards all content and continues at {@code position}. Existing readers become invalid. */
    void reset(long position) {
        for (Block block = head; block != null; block = block.next) {
            pool.releaseBlock(block.memory);
        }
        readers.clear();
        head = new Block(BlockPool.NONE, position);
        setTail(head);
    }

    private void addBlock() {
        trim();
        var added = new Block(pool.acquireBlock(), getEndOffset());
        tail.next = added;
        setTail(added);
    }

    private void setTail(Block block) {
        tail = block;
        segment = block.memory.bytes();
        tailBytes = 0;
    }

    private void trim() {
        long start = getStartOffset();
        while (head.end() <= start && head.next != null) {
            pool.releaseBlock(head.memory);
            head = head.next;
        }
    }

    private void addInfoFields(InfoFields fields) {
        // Without readers, all that lies beyond the size is the rest of the first and last block.
        long replicaBufferBytes = readers.isEmpty() ? 0 : getReplicaBufferBytes();
        fields.add("mem_replication_backlog", pool.usedBytes() - replicaBufferBytes)
                .add("mem_total_replication_buffers", pool.usedBytes())
                .add("mem_clients_slaves", replicaBufferBytes);
    }

    private long getBacklogBytes() {
        return Math.min(pool.usedBytes(), getCapacityBytes());
    }

    /** The memory beyond {@code repl-backlog-size}, which only lagging replicas need. */
    public long getReplicaBufferBytes() {
        return pool.usedBytes() - getBacklogBytes();
    }
}
