package dev.aerie.ae.uring;

/**
 * The type of a submitted operation. Its {@code user_data} holds the type and the descriptor, not
 * the handle. A descriptor stays open until its operations are reaped, so a late completion cannot
 * reach the next socket with the same handle.
 */
enum Operation {
    WAKE_UP,
    RECEIVE,
    POLL_INPUT,
    CANCEL_INPUT,
    SEND,
    POLL_OUTPUT,
    CANCEL_OUTPUT;

    private static final Operation[] ALL = values();

    @SuppressWarnings("EnumOrdinal") // Only this class decodes it.
    long toUserData(int fd) {
        return (long) ordinal() << Integer.SIZE | fd;
    }

    static Operation fromUserData(long userData) {
        return ALL[(int) (userData >>> Integer.SIZE)];
    }

    static int getFd(long userData) {
        return (int) userData;
    }
}
