package dev.aerie.redis.api;

/** Rejects a command with an error reply. It has no stack trace, so an instance can be reused. */
public final class CommandException extends RuntimeException {
    private final String reply;

    /** Takes the text of the error, starting with its code. See {@link Reply#error}. */
    public CommandException(String reply) {
        super(reply, null, false, false);
        this.reply = reply;
    }

    public String reply() {
        return reply;
    }
}
