#!/bin/sh
# Builds this checkout's Debian package for this machine and installs it, on 64-bit Raspberry Pi OS.
# Run it again to update. An existing configuration and log are kept.
set -eu
umask 022
cd "$(dirname "$0")/.."

if [ "$(id -u)" != 0 ]; then
  echo "run this with sudo" >&2
  exit 1
fi

apt-get update
apt-get install -y --no-install-recommends \
  build-essential cmake ninja-build python3-dev python3-venv python3-numpy \
  python3-picamera2 python3-gpiozero python3-lgpio

work=$(mktemp -d -p /var/tmp)  # /tmp may be in memory.
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
TMPDIR=$work /usr/bin/python3 -B -m tools.debian.package --release this-machine --work "$work" --output "$work"
apt-get install -y --no-install-recommends --reinstall --allow-downgrades "$work"/*.deb

# Whoever installs it may read the log and the configuration, from their next login.
if [ -n "${SUDO_USER:-}" ]; then usermod --append --groups edge "$SUDO_USER"; fi
systemctl enable edge
systemctl start edge
echo "edge is running. Check it with: sudo -u edge edge doctor --config /etc/edge/edge.toml"
