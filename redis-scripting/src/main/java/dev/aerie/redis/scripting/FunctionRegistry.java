package dev.aerie.redis.scripting;

import static java.util.Objects.requireNonNull;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.persistence.snapshot.FunctionLibraries;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The loaded libraries and their functions. Each change is atomic: it is applied completely or
 * throws.
 */
final class FunctionRegistry implements FunctionLibraries {
    /** How added libraries are merged with existing ones. */
    enum Policy {
        /** Existing libraries stay, and a duplicate name is an error. */
        APPEND,
        REPLACE,
        FLUSH
    }

    private final ScriptRunner runner;
    private final Map<String, Library> libraries = new LinkedHashMap<>();
    private final Map<String, Library> ownerOfFunction = new HashMap<>();
    private @Nullable LibraryLoader loader;
    private long sourceBytes;
    private long codeBytes;

    FunctionRegistry(ScriptRunner runner) {
        this.runner = runner;
    }

    @Nullable Script find(String functionName) {
        String key = Library.normalizeName(functionName);
        Library owner = ownerOfFunction.get(key);
        return owner == null ? null : requireNonNull(owner.functions().get(key)).script();
    }

    Collection<Library> libraries() {
        return Collections.unmodifiableCollection(libraries.values());
    }

    int getFunctionCount() {
        return ownerOfFunction.size();
    }

    long sourceBytes() {
        return sourceBytes;
    }

    long codeBytes() {
        return codeBytes;
    }

    /** Adds one library, and returns its name. See {@link LibraryLoader#load}. */
    String load(String source, Policy policy, boolean hasTimeout) {
        Shebang shebang = LibraryLoader.parseShebang(source);
        if (policy == Policy.APPEND && libraries.containsKey(shebang.libraryName())) {
            throw Errors.of("Library '" + shebang.libraryName() + "' already exists");
        }
        Library library = loader().load(source, shebang, hasTimeout);
        merge(Map.of(library.name(), library), policy);
        return library.name();
    }

    /** Adds the libraries of FUNCTION RESTORE. */
    void restore(List<Bytes> sources, Policy policy, boolean hasTimeout) {
        var added = new FunctionRegistry(runner);
        added.loader = sources.isEmpty() ? null : loader();
        sources.forEach(source -> added.load(source.toLatin1(), Policy.APPEND, hasTimeout));
        merge(added.libraries, policy);
    }

    @Override
    public List<Bytes> getSources() {
        return libraries.values().stream()
                .map(library -> Bytes.ofLatin1(library.source()))
                .toList();
    }

    @Override
    public void replace(List<Bytes> sources) {
        restore(sources, Policy.FLUSH, false);
    }

    @Override
    public void add(List<Bytes> sources, boolean mayReplace) {
        restore(sources, mayReplace ? Policy.REPLACE : Policy.APPEND, false);
    }

    private LibraryLoader loader() {
        if (loader == null) {
            loader = new LibraryLoader(runner);
        }
        return loader;
    }

    private void merge(Map<String, Library> added, Policy policy) {
        if (policy == Policy.FLUSH) {
            List.copyOf(libraries.keySet()).forEach(this::delete);
        }
        for (String name : added.keySet()) {
            if (policy == Policy.APPEND && libraries.containsKey(name)) {
                throw Errors.of("Library " + name + " already exists");
            }
        }
        for (Library library : added.values()) {
            library.functions()
                    .forEach((key, member) -> {
                        Library owner = ownerOfFunction.get(key);
                        if (owner != null && !added.containsKey(owner.name())) {
                            throw Errors.of(
                                    "Function " + member.script().name() + " already exists");
                        }
                    });
        }
        added.keySet().forEach(this::delete);
        added.values().forEach(this::register);
    }

    private void register(Library library) {
        libraries.put(library.name(), library);
        library.functions().keySet().forEach(key -> ownerOfFunction.put(key, library));
        sourceBytes += library.source().length();
        codeBytes += library.codeBytes();
    }

    /** Returns whether there was such a library. */
    boolean delete(String name) {
        Library library = libraries.remove(name);
        if (library == null) {
            return false;
        }
        library.functions().keySet().forEach(ownerOfFunction::remove);
        sourceBytes -= library.source().length();
        codeBytes -= library.codeBytes();
        return true;
    }

    void flush() {
        merge(Map.of(), Policy.FLUSH);
        loader = null;
    }
}
