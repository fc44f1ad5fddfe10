#!/bin/sh
# Get a PostgreSQL for the SQL tests without root, unless one is installed: get_postgres.sh FOLDER
set -eu
for program in "$(command -v initdb)" /usr/lib/postgresql/*/bin/initdb "$1/bin/initdb"; do
    [ ! -x "$program" ] || exit 0
done
command -v apt-get >/dev/null || { echo "The tests need PostgreSQL's initdb on the PATH." >&2; exit 1; }

support=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/bin"
cd "$1"
sh "$support/unpack_debian.sh" postgresql
for name in pg_isready postgres initdb; do
    cat >"bin/$name" <<END
#!/bin/sh
export LD_LIBRARY_PATH="$(find "$PWD/root" -type d -name '*-linux-gnu' | paste -sd:)"
exec "$(ls "$PWD"/root/usr/lib/postgresql/*/bin/$name)" "\$@"
END
    chmod +x "bin/$name"
done
