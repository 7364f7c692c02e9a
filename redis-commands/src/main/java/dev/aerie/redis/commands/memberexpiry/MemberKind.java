package dev.aerie.redis.commands.memberexpiry;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.UnorderedValue;
import dev.aerie.redis.commands.common.ExpireCondition;
import java.util.List;
import java.util.Locale;

/** The words in which the expiration commands of hash fields and of set members differ. */
@SuppressWarnings("ImmutableEnumChecker") // Types and key events are immutable.
public enum MemberKind {
    HASH_FIELD(Type.HASH, Category.HASH, "field", "7.4.0", KeyEvent.hash("hdel")),
    SET_MEMBER(Type.SET, Category.SET, "member", "8.12.0", KeyEvent.set("srem"));

    public final KeyEvent deleteEvent;
    public final KeyEvent expireEvent;
    public final KeyEvent persistEvent;

    final Type<? extends UnorderedValue> type;
    final Category category;
    final String since;

    /** The first letter of each command's name. */
    final String prefix;

    /** {@code field} or {@code member}. */
    final String noun;

    /** FIELDS or MEMBERS. */
    final String keyword;

    /** FNX or MNX. */
    final String noneExistKeyword;

    /** FXX or MXX. */
    final String allExistKeyword;

    final String invalidCountMessage;
    final String nonPositiveCountMessage;
    private final String mismatchedCountMessage;
    private final String zeroCountMessage;
    private final String deleteCommand;
    private final String expireCommand;
    private final String persistCommand;

    MemberKind(
            Type<? extends UnorderedValue> type,
            Category category,
            String noun,
            String since,
            KeyEvent deleteEvent) {
        this.type = type;
        this.category = category;
        this.noun = noun;
        this.since = since;
        this.deleteEvent = deleteEvent;
        prefix = type.name().substring(0, 1);
        expireEvent = new KeyEvent(deleteEvent.group(), prefix + "expire");
        persistEvent = new KeyEvent(deleteEvent.group(), prefix + "persist");
        keyword = toUpperCase(noun + "s");
        noneExistKeyword = keyword.charAt(0) + "NX";
        allExistKeyword = keyword.charAt(0) + "XX";
        deleteCommand = toUpperCase(deleteEvent.name());
        expireCommand = toUpperCase(prefix + "pexpireat");
        persistCommand = toUpperCase(persistEvent.name());
        invalidCountMessage = "invalid number of " + noun + "s";
        nonPositiveCountMessage =
                "Parameter `num"
                        + keyword.charAt(0)
                        + noun.substring(1)
                        + "s` should be greater than 0";
        zeroCountMessage = "Number of " + noun + "s must be a positive integer";
        mismatchedCountMessage =
                "The `num" + noun + "s` parameter must match the number of arguments";
    }

    private static String toUpperCase(String text) {
        return text.toUpperCase(Locale.ROOT);
    }

    /** Returns the syntax of the member list, for a command's declaration. */
    public String getListSyntax() {
        return keyword + " (num" + noun + "s:integer " + noun + "...)";
    }

    /**
     * Validates the member list from {@code keywordIndex} to the end of the command, and returns
     * the index of the first member.
     */
    public int parseList(Args args, int keywordIndex) {
        if (!args.is(keywordIndex, keyword)) {
            throw Errors.of(
                    "Mandatory argument " + keyword + " is missing or not at the right position");
        }
        int first = keywordIndex + 2;
        if (args.asLong(keywordIndex + 1, 1, Long.MAX_VALUE, zeroCountMessage)
                != args.count() - first) {
            throw Errors.of(mismatchedCountMessage);
        }
        return first;
    }

    /**
     * Deletes a member whose new expiration time is in the past, and returns whether it existed.
     */
    public boolean deleteAndPropagate(UnorderedValue value, Bytes member, Call call) {
        boolean existed = value.remove(member);
        if (existed) {
            value.addSubkey(member);
            call.propagate(deleteCommand).add(value.key()).add(member);
        }
        return existed;
    }

    /** Reports new TTLs. The absolute time is propagated, since replicas run the command later. */
    public void reportExpirationTime(
            UnorderedValue value, List<Bytes> members, MemberOptions options, Call call) {
        announceWithSubkeys(value, expireEvent, members);
        Effect effect =
                call.propagate(expireCommand).add(value.key()).add(options.expirationTime());
        ExpireCondition condition = options.ttlCondition();
        addList(condition == null ? effect : effect.add(condition.name()), members);
    }

    /** Reports removed TTLs. A replay ignores expiration, so it must get only these members. */
    public void reportPersisted(UnorderedValue value, List<Bytes> members, Call call) {
        announceWithSubkeys(value, persistEvent, members);
        addList(call.propagate(persistCommand).add(value.key()), members);
    }

    private static void announceWithSubkeys(
            UnorderedValue value, KeyEvent event, List<Bytes> members) {
        for (int i = 0; i < members.size(); i++) {
            value.addSubkey(members.get(i));
        }
        value.announce(event);
    }

    private void addList(Effect effect, List<Bytes> members) {
        effect.add(keyword).add(members.size());
        for (int i = 0; i < members.size(); i++) {
            effect.add(members.get(i));
        }
    }
}
