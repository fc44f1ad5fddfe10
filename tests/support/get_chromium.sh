#!/bin/sh
# Get a Chromium for the browser tests without root: get_chromium.sh FOLDER PYTHON
# On Debian, unpack its packages so that FOLDER/bin/chromium runs. Elsewhere, use Playwright's download.
set -eu
grep -qsx ID=debian /etc/os-release || exec "$2" -m playwright install --only-shell chromium

support=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1/bin"
cd "$1"
[ ! -x bin/chromium ] || exit 0
sh "$support/unpack_debian.sh" chromium chromium-common fonts-dejavu-core

cat >fonts.conf <<END
<fontconfig><dir>$PWD/root/usr/share/fonts</dir><cachedir>$PWD/font-cache</cachedir></fontconfig>
END
cat >bin/chromium <<END
#!/bin/sh
export FONTCONFIG_FILE="$PWD/fonts.conf"
export LD_LIBRARY_PATH="$(find "$PWD/root" -type d \( -name '*-linux-gnu' -o -name pulseaudio \) | paste -sd:)"
exec "$PWD/root/usr/lib/chromium/chromium" "\$@"
END
chmod +x bin/chromium
