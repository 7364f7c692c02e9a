package dev.aerie.redis.log;

/**
 * The values of {@code loglevel}, each with its mark, syslog severity and {@link System.Logger}
 * level.
 */
public enum LogLevel {
    DEBUG('.', 7, System.Logger.Level.TRACE),
    VERBOSE('-', 6, System.Logger.Level.DEBUG),
    NOTICE('*', 5, System.Logger.Level.INFO),
    WARNING('#', 4, System.Logger.Level.WARNING),
    /** A threshold that no message reaches. */
    NOTHING(' ', 0, System.Logger.Level.OFF);

    final char mark;
    final int syslogSeverity;
    final System.Logger.Level systemLevel;

    LogLevel(char mark, int syslogSeverity, System.Logger.Level systemLevel) {
        this.mark = mark;
        this.syslogSeverity = syslogSeverity;
        this.systemLevel = systemLevel;
    }
}
