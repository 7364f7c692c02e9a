package dev.aerie.redis.api;

/** A keyspace notification, such as {@code lpush}, and its {@code notify-keyspace-events} class. */
public record KeyEvent(Group group, String name) {
    public static final KeyEvent DEL = generic("del");
    public static final KeyEvent EXPIRE = generic("expire");
    public static final KeyEvent PERSIST = generic("persist");

    /** The classes of {@code notify-keyspace-events}, each with its letter. */
    public enum Group {
        GENERIC('g'),
        STRING('$'),
        LIST('l'),
        SET('s'),
        HASH('h'),
        SORTED_SET('z'),
        EXPIRED('x'),
        EVICTED('e'),
        STREAM('t'),
        MODULE('d'),
        BITMAP('b'),
        ARRAY('a'),
        NEW('n'),
        OVERWRITTEN('o'),
        TYPE_CHANGED('c'),
        MISS('m');

        private final char letter;

        Group(char letter) {
            this.letter = letter;
        }

        public char letter() {
            return letter;
        }
    }

    public static KeyEvent generic(String name) {
        return new KeyEvent(Group.GENERIC, name);
    }

    public static KeyEvent string(String name) {
        return new KeyEvent(Group.STRING, name);
    }

    public static KeyEvent list(String name) {
        return new KeyEvent(Group.LIST, name);
    }

    public static KeyEvent set(String name) {
        return new KeyEvent(Group.SET, name);
    }

    public static KeyEvent hash(String name) {
        return new KeyEvent(Group.HASH, name);
    }

    public static KeyEvent sortedSet(String name) {
        return new KeyEvent(Group.SORTED_SET, name);
    }

    public static KeyEvent module(String name) {
        return new KeyEvent(Group.MODULE, name);
    }

    public static KeyEvent stream(String name) {
        return new KeyEvent(Group.STREAM, name);
    }
}
