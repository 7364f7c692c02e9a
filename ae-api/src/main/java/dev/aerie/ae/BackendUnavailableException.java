package dev.aerie.ae;

import java.io.IOException;
import java.util.List;

/** The requested backend is unknown or cannot run on this system, or no backend can. */
public final class BackendUnavailableException extends IOException {
    BackendUnavailableException(String reason, List<String> usable) {
        super(
                reason
                        + ". Usable backends: "
                        + (usable.isEmpty() ? "none" : String.join(", ", usable)));
    }
}
