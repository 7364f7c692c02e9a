package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.config.WordListSyntax;
import dev.aerie.redis.modulehost.ModuleRegistrar.Source;
import dev.aerie.redis.modulehost.ModuleRegistrar.Trust;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code disabled-modules}, and matches bundled modules with {@code loadmodule} directives
 * for Redis's shared libraries.
 */
final class BundledModuleSelection {
    private static final int MAX_NAMES = 100;

    private final SettingRegistry settings;
    private final List<String> disabledNames;
    private final List<Directive> remainingDirectives;

    BundledModuleSelection(SettingRegistry settings, List<Directive> loadDirectives) {
        this.settings = settings;
        remainingDirectives = new ArrayList<>(loadDirectives);
        disabledNames =
                Setting.of(
                                "disabled-modules",
                                List.of(),
                                new WordListSyntax(
                                        MAX_NAMES,
                                        "argument must have at most " + MAX_NAMES + " names"))
                        .with(Setting.Trait.IMMUTABLE)
                        .summary(
                                "The names of the bundled modules to leave out, as MODULE LIST shows them.")
                        .declareIn(settings)
                        .get();
    }

    /** Returns the source with which to install {@code module}, or null if it is disabled. */
    @Nullable Source select(BundledModule module) {
        Directive directive =
                remainingDirectives.stream()
                        .filter(candidate -> namesLibrary(candidate, module.getSharedLibraryName()))
                        .findFirst()
                        .orElse(null);
        boolean isDisabled = disabledNames.stream().anyMatch(module.name()::equalsIgnoreCase);
        if (directive == null) {
            return isDisabled ? null : Source.BUNDLED;
        }
        if (isDisabled) {
            throw directive.createError(
                    "the module '" + module.name() + "' is in disabled-modules");
        }
        remainingDirectives.remove(directive);
        List<String> words = directive.arguments();
        return new Source(
                settings.resolve(words.getFirst()).toString(),
                words.subList(1, words.size()),
                List.of(),
                Trust.BUNDLED);
    }

    /** Returns the {@code loadmodule} directives that no bundled module has taken. */
    List<Directive> getRemainingDirectives() {
        return remainingDirectives;
    }

    private static boolean namesLibrary(Directive directive, String fileName) {
        return !fileName.isEmpty()
                && ("/" + directive.arguments().getFirst()).endsWith("/" + fileName);
    }
}
