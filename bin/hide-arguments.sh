# shellcheck shell=sh
# Sourced by a script whose arguments may contain passwords. It restarts the script with its
# arguments in the environment, which, unlike the command line, other users cannot read with ps.
if [ -z "${AERIE_ARGUMENT_COUNT:-}" ] && [ $# -gt 0 ]; then
    index=0
    for argument; do
        index=$((index + 1))
        export "AERIE_ARGUMENT_$index=$argument"
    done
    export AERIE_ARGUMENT_COUNT=$#
    exec /bin/sh "$0"
fi
while [ $# -lt "${AERIE_ARGUMENT_COUNT:-0}" ]; do
    eval "set -- \"\$@\" \"\$AERIE_ARGUMENT_$(($# + 1))\""
    unset "AERIE_ARGUMENT_$#"
done
unset AERIE_ARGUMENT_COUNT
