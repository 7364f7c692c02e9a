package dev.aerie.ae.spi;

/** Collects the result of one poll. */
public interface ReadyList {
    /** Reports a socket, at most once in a poll. Events that are not watched are ignored. */
    void add(int handle, int mask);
}
