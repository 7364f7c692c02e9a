package dev.aerie.lua.syntax;

/** A local variable. Its usage flags are final once its scope has been parsed. */
public final class LocalVariable {
    private final String name;
    private boolean used;
    private boolean captured;
    private boolean reassigned;
    private int register;

    LocalVariable(String name) {
        this.name = name;
    }

    public String getName() {
        return name;
    }

    public boolean isUsed() {
        return used;
    }

    /**
     * Returns whether it needs a heap cell. A variable that is never reassigned is captured by
     * value.
     */
    public boolean needsCell() {
        return captured && reassigned;
    }

    public int getRegister() {
        return register;
    }

    public void setRegister(int assignedRegister) {
        register = assignedRegister;
    }

    void markUsed() {
        used = true;
    }

    void markCaptured() {
        captured = true;
    }

    void markReassigned() {
        reassigned = true;
    }
}
