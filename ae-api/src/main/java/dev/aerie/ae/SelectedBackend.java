package dev.aerie.ae;

import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.BackendProvider;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/**
 * The backend that was opened for a loop.
 *
 * @param skippedReasons why each higher-ranked backend cannot run
 */
record SelectedBackend(String name, Backend backend, List<String> skippedReasons) {
    static SelectedBackend open(LoopOptions options) throws BackendUnavailableException {
        var providers = new ArrayList<BackendProvider>();
        for (BackendProvider provider : ServiceLoader.load(BackendProvider.class)) {
            providers.add(provider);
        }
        providers.sort((a, b) -> Integer.compare(b.rank(), a.rank()));

        String requestedName = options.backend();
        var failureReasons = new ArrayList<String>();
        for (BackendProvider provider : providers) {
            if (requestedName == null || requestedName.equalsIgnoreCase(provider.name())) {
                try {
                    Backend backend = provider.open(options.clock());
                    return new SelectedBackend(
                            provider.name(), backend, List.copyOf(failureReasons));
                } catch (IOException e) {
                    failureReasons.add(
                            "The " + provider.name() + " backend cannot run: " + e.getMessage());
                }
            }
        }
        if (failureReasons.isEmpty()) {
            failureReasons.add(
                    requestedName == null
                            ? "No backend is installed"
                            : "Unknown backend '" + requestedName + "'");
        }
        throw new BackendUnavailableException(
                String.join(". ", failureReasons),
                providers.stream()
                        .filter(provider -> canOpen(provider, options))
                        .map(BackendProvider::name)
                        .toList());
    }

    private static boolean canOpen(BackendProvider provider, LoopOptions options) {
        try {
            provider.open(options.clock()).close();
            return true;
        } catch (IOException _) {
            return false;
        }
    }
}
