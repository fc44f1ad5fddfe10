#!/bin/sh
# Unpack Debian's packages, and those that they lack here, into ./root without being root: unpack_debian.sh NAME...
set -eu
echo "Unpacking Debian's $* into $PWD"
mkdir -p apt/lists/partial apt/archives/partial
private_apt() {
    apt-get -qq -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" -o Debug::NoLocking=1 \
        -o APT::Sandbox::User="$(id -un)" "$@"
}
private_apt update
private_apt install --download-only --reinstall --no-install-recommends "$@"
for package in apt/archives/*.deb; do dpkg --extract "$package" root; done
rm -r apt
