package dev.aerie.redis.core.pubsub;

import dev.aerie.redis.api.KeyEvent.Group;
import dev.aerie.redis.api.setting.SettingException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/** A value of {@code notify-keyspace-events}: which events are published, on which channels. */
record EventSelection(Set<Group> groups, Set<ChannelKind> channels) {
    static final EventSelection NONE = new EventSelection(Set.of(), Set.of());

    /** What the letter {@code A} stands for. */
    private static final Set<Group> USUAL =
            EnumSet.complementOf(
                    EnumSet.of(Group.NEW, Group.OVERWRITTEN, Group.TYPE_CHANGED, Group.MISS));

    static EventSelection parse(String letters) {
        Set<Group> groups = EnumSet.noneOf(Group.class);
        Set<ChannelKind> channels = EnumSet.noneOf(ChannelKind.class);
        letters.chars()
                .distinct()
                .forEach(letter ->
                        Arrays.stream(ChannelKind.values())
                                .filter(kind -> kind.letter == letter)
                                .findAny()
                                .ifPresentOrElse(
                                        channels::add,
                                        () ->
                                                groups.addAll(
                                                        letter == 'A'
                                                                ? USUAL
                                                                : Set.of(parseGroup(letter)))));
        return new EventSelection(groups, channels);
    }

    private static Group parseGroup(int letter) {
        return Arrays.stream(Group.values())
                .filter(group -> group.letter() == letter)
                .findAny()
                .orElseThrow(() ->
                        new SettingException(
                                "Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'."));
    }

    boolean selectsAnything() {
        return !channels.isEmpty() && !groups.isEmpty();
    }

    boolean selectsSubkeys() {
        return channels.stream().anyMatch(ChannelKind::hasSubkeys) && !groups.isEmpty();
    }

    /** The letters in the order in which Redis shows them. */
    @Override
    public String toString() {
        boolean usual = groups.containsAll(USUAL);
        var letters = new StringBuilder(usual ? "A" : "");
        for (Group group : groups) {
            if (group != Group.MISS && !(usual && USUAL.contains(group))) {
                letters.append(group.letter());
            }
        }
        channels.stream()
                .filter(kind -> !kind.hasSubkeys())
                .forEach(kind -> letters.append(kind.letter));
        letters.append(groups.contains(Group.MISS) ? "m" : "");
        channels.stream()
                .filter(ChannelKind::hasSubkeys)
                .forEach(kind -> letters.append(kind.letter));
        return letters.toString();
    }
}
