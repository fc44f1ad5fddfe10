#!/bin/sh
# Get Chromium and Firefox for the browser tests without root, unless they are installed: get_browsers.sh FOLDER PYTHON
# On Debian, unpack their packages so that they run from FOLDER/bin. Elsewhere, use Playwright's Chromium.
set -eu
support=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/bin"
folder=$(cd "$1" && pwd)
PATH="$PATH:$folder/bin"

# unpack NAME PACKAGE...
unpack() (
    name=$1
    mkdir -p "$folder/$name"
    cd "$folder/$name"
    sh "$support/unpack_debian.sh" "$@" fonts-dejavu-core
    cat >fonts.conf <<END
<fontconfig><dir>$PWD/root/usr/share/fonts</dir><cachedir>$PWD/font-cache</cachedir></fontconfig>
END
    cat >"../bin/$name" <<END
#!/bin/sh
export FONTCONFIG_FILE="$PWD/fonts.conf" XDG_DATA_DIRS="$PWD/root/usr/share:/usr/share"
export LD_LIBRARY_PATH="$(find "$PWD/root" -type d \( -name '*-linux-gnu' -o -name pulseaudio \) | paste -sd:)"
exec "$PWD/root/usr/lib/$name/$name" "\$@"
END
    chmod +x "../bin/$name"
)

has() { command -v "$1" >/dev/null; }

if grep -qsx ID=debian /etc/os-release; then
    has chromium || unpack chromium chromium-common
    has firefox-esr || has firefox || unpack firefox-esr
else
    has chromium || "$2" -m playwright install --only-shell chromium
    has firefox-esr || has firefox || { echo "The tests need Firefox on the PATH." >&2; exit 1; }
fi
