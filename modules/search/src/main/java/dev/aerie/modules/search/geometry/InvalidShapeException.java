package dev.aerie.modules.search.geometry;

/** Rejects the WKT of a shape. */
public final class InvalidShapeException extends RuntimeException {
    private final String reason;

    InvalidShapeException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    public String getReason() {
        return reason;
    }
}
