"""The Debian package: building it, and trying it on emulated machines."""
