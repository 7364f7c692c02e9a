package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Location;
import dev.aerie.modules.json.path.Target;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Selects and orders the targets of a write. */
final class Targets {
    static final Comparator<Target> EDITING_ORDER =
            (first, second) -> first.location().compareForEditing(second.location());

    private Targets() {}

    /** Returns the locations of the targets that exist. */
    static List<Location> listExisting(List<Target> targets) {
        if (targets.size() == 1 && targets.getFirst().value() != null) {
            return List.of(targets.getFirst().location());
        }
        return targets.isEmpty()
                ? List.of()
                : targets.stream()
                        .filter(target -> target.value() != null)
                        .map(Target::location)
                        .toList();
    }

    /**
     * As {@link #listExisting}, in the order for editing, without those that are or lie within
     * another.
     */
    static List<Location> listOutermost(List<Target> targets) {
        if (targets.size() <= 1) {
            return listExisting(targets);
        }
        List<Location> outermost = new ArrayList<>();
        for (Location location :
                listExisting(targets.stream().sorted(EDITING_ORDER.reversed()).toList())) {
            if (outermost.isEmpty() || !location.startsWith(outermost.getLast())) {
                outermost.add(location);
            }
        }
        return outermost.reversed();
    }
}
