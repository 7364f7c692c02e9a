package dev.aerie.redis.testkit.differential;

import static java.util.stream.Collectors.joining;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.Frame;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A command for both servers, and the matcher that compares their replies. */
public record ComparedCommand(List<Bytes> arguments, ReplyMatcher matcher) {
    /** Commands that take their options in any order since Redis 8.6, with other error messages. */
    private static final Set<String> FLEXIBLE_ORDER_COMMANDS =
            Set.of("hexpire", "hpexpire", "hexpireat", "hpexpireat", "hgetex", "hsetex");

    public static ComparedCommand parseExact(String line) {
        return new ComparedCommand(CommandArguments.split(line), ReplyMatcher.EXACT);
    }

    boolean accepts(Frame aerie, Frame redis) {
        if (isGenericError(aerie)
                && isGenericError(redis)
                && aerie.text().startsWith(redis.text() + "\0")) {
            return true; // Redis quotes an argument only up to its first zero byte
        }
        if (isGenericError(aerie) && isGenericError(redis) && hasOlderErrorMessagesOnPeer()) {
            return true;
        }
        return aerie.equals(redis)
                || (!aerie.isError() && !redis.isError() && matcher.matches(aerie, redis));
    }

    private boolean hasOlderErrorMessagesOnPeer() {
        return FLEXIBLE_ORDER_COMMANDS.contains(getName()) && !RedisPeer.isAtLeast("8.6");
    }

    /** Returns the command name in lower case. */
    String getName() {
        return arguments.getFirst().toLatin1().toLowerCase(Locale.ROOT);
    }

    private static boolean isGenericError(Frame reply) {
        return reply.isError() && reply.text().startsWith("ERR ");
    }

    /** The command as redis-cli would read it. */
    @Override
    public String toString() {
        return Client.truncate(
                arguments.stream().map(ComparedCommand::formatArgument).collect(joining(" ")));
    }

    private static String formatArgument(Bytes argument) {
        return argument.toLatin1().matches("[!#-&(-~]+")
                ? argument.toLatin1()
                : Frame.quote(argument);
    }
}
