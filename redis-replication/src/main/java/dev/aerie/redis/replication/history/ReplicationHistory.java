package dev.aerie.redis.replication.history;

import dev.aerie.redis.core.info.InfoFields;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * The replication id and offset, which identify the state of the dataset. After a promotion it also
 * keeps the previous id and the offset up to which that is valid, as PSYNC2 requires.
 */
public final class ReplicationHistory {
    public static final int ID_LENGTH = 40;

    private static final String NO_ID = "0".repeat(ID_LENGTH);
    private static final SecureRandom RANDOM = new SecureRandom();

    private final ReplicationBacklog backlog;
    private String id = generateId();
    private String previousId = NO_ID;

    /** The first 1-based offset at which the stream differs from that of {@code previousId}. */
    private long secondReplicationOffset = -1;

    private boolean recorded;

    public ReplicationHistory(ReplicationBacklog backlog) {
        this.backlog = backlog;
    }

    public static String generateId() {
        var bytes = new byte[ID_LENGTH / 2];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    public static boolean isId(String text) {
        return text.length() == ID_LENGTH && text.chars().allMatch(HexFormat::isHexDigit);
    }

    public String id() {
        return id;
    }

    public long getOffset() {
        return backlog.getEndOffset();
    }

    public ReplicationBacklog backlog() {
        return backlog;
    }

    /** Returns whether writes advance the offset. Otherwise the id and offset are meaningless. */
    public boolean isRecorded() {
        return recorded;
    }

    /** Returns whether this stream equals that of {@code otherId} before {@code psyncOffset}. */
    public boolean canContinueFrom(String otherId, long psyncOffset) {
        return otherId.equalsIgnoreCase(id)
                || (otherId.equalsIgnoreCase(previousId) && psyncOffset <= secondReplicationOffset);
    }

    /** Starts an unrelated history with {@code newId} at {@code offset}, and clears the backlog. */
    public void startNewHistory(String newId, long offset) {
        resetId(newId);
        backlog.reset(offset);
        recorded = true;
    }

    /** Continues under {@code newId}. The current id stays valid for PSYNC up to this offset. */
    public void shiftId(String newId) {
        previousId = id;
        secondReplicationOffset = getOffset() + 1;
        id = newId;
    }

    /** Sets the id to {@code newId}, and clears the previous id. */
    public void resetId(String newId) {
        id = newId;
        previousId = NO_ID;
        secondReplicationOffset = -1;
    }

    /** Stops recording, which rules out partial resynchronization from this state. */
    public void invalidate() {
        startNewHistory(generateId(), getOffset());
        recorded = false;
    }

    public void addInfoFields(InfoFields fields) {
        fields.add("master_replid", id)
                .add("master_replid2", previousId)
                .add("master_repl_offset", getOffset())
                .add("second_repl_offset", secondReplicationOffset)
                .add("repl_backlog_active", recorded ? 1 : 0)
                .add("repl_backlog_size", backlog.getCapacityBytes())
                .add("repl_backlog_first_byte_offset", recorded ? backlog.getStartOffset() + 1 : 0)
                .add("repl_backlog_histlen", getOffset() - backlog.getStartOffset());
    }
}
