# shellcheck shell=sh
# Sourced by the launchers, which set root. It finds the JVM and the jars: those of a distribution,
# or of a checkout, which it builds if need be.
# shellcheck disable=SC2034,SC2154 # the variables are shared with the launchers

# The JVM decodes arguments and file names by the locale, and services often start with none. On
# macOS it always uses UTF-8, and the shell may warn that this locale is missing.
# shellcheck disable=SC3028 # the shell of macOS sets it
case ${OSTYPE:-} in darwin*) ;; *) export LC_ALL=C.UTF-8 ;; esac

java=$root/runtime/bin/java
if [ ! -x "$java" ] && ! java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java"); then
    echo "${0##*/}: JDK 25 or later must be on the PATH, or in JAVA_HOME" >&2
    exit 1
fi

if [ -d "$root/lib" ]; then
    lib=$root/lib
    caches=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}
    caches=${caches:+$caches/aerie}
else
    "$root/bin/build-server" </dev/null >&2
    lib=$root/redis-server/target/launcher/lib
    caches=$root/redis-server/target/launcher/caches
fi

# The cache holds no method profiles, since the JIT should learn from the real load, and no machine
# code, since an image runs on other processors than it was built on.
create_class_cache() {
    [ ! -t 2 ] || echo "${0##*/}: preparing for quick starts, once"
    rm -f "$prefix"-*.aot
    if ! "$java" "@$options" --module-path "$module_path" -XX:AOTCacheOutput="$prefix.$$" \
        -XX:+UnlockDiagnosticVMOptions -XX:-AOTRecordTraining -XX:-AOTAdapterCaching \
        --module "$module/$module.Training" >"$prefix.log" 2>&1; then
        echo "${0##*/}: creating the class cache failed, so starts stay slower; see $prefix.log"
        : >"$prefix.$$"
    fi
    mv "$prefix.$$" "$cache"
}

# Sets cache_option to the JVM's cache of loaded and linked classes, which makes start-up three times
# as fast. It suits one JDK and one set of jars at one path, so it is named after those.
# Usage: prepare_class_cache MODULE MODULE_PATH OPTIONS_FILE
prepare_class_cache() {
    module=$1 module_path=$2 options=$3
    path_sum=$(echo "$module_path" | cksum)
    # Without a style, the listing would change with the time zone and with the files' age.
    # shellcheck disable=SC2012 # the listing is only hashed
    content_sum=$(TIME_STYLE=+%s ls -lnL "$java" "$options" "$lib"*/*.jar | cksum)
    prefix=$caches/${path_sum%% *}
    cache=$prefix-${content_sum%% *}.aot
    if [ ! -e "$cache" ] && mkdir -p "$caches" 2>/dev/null && [ -w "$caches" ]; then
        create_class_cache </dev/null >&2 || true
    fi
    cache_option=${caches:+-XX:AOTCache=$cache}
}

# Replaces the shell with a JVM on the server's modules.
# Usage: exec_server_class CLASS [ARGUMENT...]
exec_server_class() {
    class=$1
    shift
    prepare_class_cache dev.aerie.redis.server "$lib" "$root/bin/jvm.options"
    set -f
    # A cache that is missing, or does not suit the options, is ignored silently.
    # shellcheck disable=SC2086 # AERIE_JAVA_OPTS is meant to be split into words
    exec "$java" "@$options" ${cache_option:+"$cache_option"} '-Xlog:aot*=off,cds*=off' \
        --module-path "$lib${AERIE_MODULE_PATH:+:$AERIE_MODULE_PATH}" ${AERIE_JAVA_OPTS:-} \
        --module "$module/$module.$class" "$@"
}
