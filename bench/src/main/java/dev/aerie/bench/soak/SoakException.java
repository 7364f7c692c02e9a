package dev.aerie.bench.soak;

import java.io.IOException;

/** A failure of the soak test. */
final class SoakException extends IOException {
    SoakException(String message) {
        super(message);
    }
}
