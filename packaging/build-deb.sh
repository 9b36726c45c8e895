#!/bin/sh
# Usage: build-deb.sh TARBALL VERSION
# Builds the Debian package from a release tarball, and leaves it in the current folder.
set -eu
tarball=$1
version=$2

command -v dpkg-buildpackage >/dev/null || {
  echo 'make deb needs: sudo apt-get install debhelper fakeroot' >&2
  exit 1
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
tar -xzf "$tarball" -C "$work"
source=$work/magitap-$version
cp -R "$source/packaging/debian" "$source/debian"
cp "$source/LICENSE" "$source/debian/copyright"

# dpkg takes the version from a changelog. Ours is in configure.ac alone.
maintainer=$(sed -n 's/^Maintainer: //p' "$source/debian/control")
date=$(date -R -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
cat >"$source/debian/changelog" <<END
magitap ($version) unstable; urgency=medium

  * Package version $version.

 -- $maintainer  $date
END

# The calling make's settings are not meant for this build.
unset MAKEFLAGS MAKELEVEL MFLAGS
(cd "$source" && DEB_BUILD_OPTIONS=${DEB_BUILD_OPTIONS-nocheck} dpkg-buildpackage -b --no-sign)
package=magitap_${version}_$(dpkg --print-architecture).deb
mv "$work/$package" .
echo "Built $package"
