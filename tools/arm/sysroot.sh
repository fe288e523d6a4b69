#!/usr/bin/env bash
# Unpack a 64-bit Arm Python with its wheels into DIR, to run under qemu-user (about 15 s).
#   sysroot.sh DIR numpy zxing-cpp ai-edge-litert opencv-python-headless
set -euo pipefail
root=$(realpath -m "$1"); state=$root.apt; shift
mkdir -p "$root/proc" "$state"/{lists,archives}/partial; : > "$state/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$state/lists"
     -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" -o "Dir::Cache::archives=$state/archives"
     -o APT::Sandbox::User=root -o Debug::NoLocking=1)
"${apt[@]}" update
"${apt[@]}" -y -d --no-install-recommends install python3.11 libpython3.11-dev libstdc++6 libgomp1
for deb in "$state"/archives/*.deb; do dpkg -x "$deb" "$root"; done
find "$root" -type l -lname '/*' | while read -r link; do ln -sfnr "$root$(readlink "$link")" "$link"; done
"${PYTHON:-python3}" -m pip install -q --disable-pip-version-check --no-warn-conflicts --target "$root/site" --only-binary=:all: --python-version 3.11 \
  --platform=manylinux{_2_28,_2_27,_2_26,2014}_aarch64 "$@"
