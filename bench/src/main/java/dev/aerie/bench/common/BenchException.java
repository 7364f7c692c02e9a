package dev.aerie.bench.common;

/** A failure that invalidates a measurement. Only its message is printed, with no stack trace. */
public final class BenchException extends RuntimeException {

    public BenchException(String message) {
        super(message);
    }

    public BenchException(String message, Exception cause) {
        super(message, cause);
    }
}
