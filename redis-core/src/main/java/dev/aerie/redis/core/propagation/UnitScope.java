package dev.aerie.redis.core.propagation;

/** What {@link Propagation} must know about the running command to delimit atomic units. */
public interface UnitScope {
    boolean isCommandRunning();

    /** Whether a write that the server makes now, such as an expiry, joins the current unit. */
    boolean includesImplicitWrites();
}
