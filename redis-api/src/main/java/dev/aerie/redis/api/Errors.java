package dev.aerie.redis.api;

import java.util.Locale;

/** The error replies that many commands share, with Redis's texts. */
public final class Errors {
    private Errors() {}

    /** An error with the general code {@code ERR}. */
    public static CommandException of(String message) {
        return new CommandException("ERR " + message);
    }

    public static CommandException syntax() {
        return of("syntax error");
    }

    public static CommandException wrongType() {
        return new CommandException(
                "WRONGTYPE Operation against a key holding the wrong kind of value");
    }

    public static CommandException notAnInteger() {
        return of("value is not an integer or out of range");
    }

    public static CommandException notInCluster(String what) {
        return of(what + " is not allowed in cluster mode");
    }

    public static CommandException noSuchKey() {
        return of("no such key");
    }

    public static CommandException wrongArity(Command command) {
        return of("wrong number of arguments for '" + command.name() + "' command");
    }

    /** For a subcommand that exists but cannot take these arguments. */
    public static CommandException subcommandSyntax(Args args) {
        String container = args.arg(0).toLatin1().toUpperCase(Locale.ROOT);
        return of(
                "unknown subcommand or wrong number of arguments for '%.128s'. Try %s HELP."
                        .formatted(args.arg(1).toLatin1(), container));
    }
}
