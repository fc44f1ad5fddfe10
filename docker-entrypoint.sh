#!/bin/sh
# The image's `autok`. numba and matplotlib read a cache only in a folder that they can also write to,
# so each container gets such folders, filled with links to the files that were cached at build time.
if [ ! -e "$XDG_CACHE_HOME" ] && ! cp --recursive --symbolic-link --no-preserve=mode /opt/cache "$XDG_CACHE_HOME"; then
    echo "autok: cannot write to $XDG_CACHE_HOME. With a read-only root, add --tmpfs /tmp or a volume there" >&2
    exit 1
fi
exec /opt/autok/bin/autok "$@"
