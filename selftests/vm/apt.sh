# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Debian packages of any release and architecture, downloaded and unpacked as an
# ordinary user. apt runs on a state of its own, so the host installs nothing.

# apt_mirror LABEL: where the host gets the archive with that label, if it does.
apt_mirror()
{
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# apt_sources RELEASE
apt_sources()
{
	local key="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
	local main=${DEBIAN_MIRROR:-$(apt_mirror Debian)}
	local security=${DEBIAN_SECURITY_MIRROR:-$(apt_mirror Debian-Security)}

	[ -n "$main" ] ||
		die "apt knows no Debian mirror; run 'apt-get update', or set DEBIAN_MIRROR or KDIR"
	echo "deb $key $main $1 main"
	[ -z "$security" ] || echo "deb $key $security $1-security main"
	[ "$1" = bookworm ] || echo "deb $key $main $1-backports main"
}

# apt_run STATE ARCH PROGRAM ARG...
apt_run()
{
	"$3" -o Dir::State="$1" -o Dir::State::Lists="$1/lists" \
		-o Dir::State::status="${apt_status:-$1/status}" \
		-o Dir::Cache="$1" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o Dir::Cache::srcpkgcache= -o Dir::Etc::SourceList="$1/sources.list" \
		-o Dir::Etc::SourceParts=/dev/null -o Dir::Etc::PreferencesParts="$1/empty" \
		-o APT::Architecture="$2" -o APT::Architectures="$2" \
		-o APT::Install-Recommends=false -o APT::Sandbox::User="$(id -un)" \
		-o Acquire::Languages=none -o Acquire::Retries=3 -o Acquire::GzipIndexes=false \
		-o Debug::NoLocking=true -c "$1/apt.conf" "${@:4}"
}

apt_fill_state()
{
	say "reading the package lists of Debian $1 for $2"
	mkdir -p lists/partial archives/partial empty
	touch status
	apt_sources "$1" >sources.list
	printf '#clear %s;\n' APT::Update::Post-Invoke APT::Update::Post-Invoke-Success \
		Acquire::IndexTargets::deb::DEP-11 >apt.conf
	quietly apt_run "$PWD" "$2" apt-get update --error-on=any
}

# apt_use RELEASE ARCH: choose the archive for the functions below. Mirrors drop
# old versions, so the lists are good for a day.
apt_use()
{
	local today

	need apt-get "apt (on another distribution, use KDIR=)"
	today=$(date +%F)
	apt_arch=$2
	apt_state=$(cached "apt/$1-$2-$today" apt_fill_state "$1" "$2")
	find "$cache/apt" -mindepth 1 -maxdepth 1 -mtime +1 -exec rm -rf {} +
}

apt_get()
{
	apt_run "$apt_state" "$apt_arch" apt-get "$@"
}

apt_cache()
{
	apt_run "$apt_state" "$apt_arch" apt-cache "$@"
}

# apt_names REGEX: the matching package names, newest version number first.
apt_names()
{
	apt_cache pkgnames | { grep -E "^$1\$" || true; } | sort -rV
}

# apt_depends PACKAGE: the names of its direct dependencies.
apt_depends()
{
	apt_cache depends "$1" | sed -n 's/^ *|\{0,1\}Depends: \([^<:]*\).*/\1/p'
}

# apt_download PACKAGE...: into ./debs.
apt_download()
(
	mkdir -p debs
	cd debs || exit
	quietly apt_get download "$@"
)

# apt_download_closure PACKAGE...: the same, with all they depend on.
apt_download_closure()
{
	mkdir -p debs/partial
	quietly apt_get -o Dir::Cache::archives="$PWD/debs" -y --download-only install "$@"
}

# apt_assume PACKAGE...: in this shell, take them for installed, so that they and
# what only they depend on are not downloaded. It writes ./debs/status.
apt_assume()
{
	mkdir -p debs
	apt_status=$PWD/debs/status
	printf 'Package: %s\nStatus: install ok installed\nArchitecture: all\nVersion: 99:0\n\n' \
		"$@" >"$apt_status"
}

# apt_unpack DIR: unpack ./debs, with /usr merged, and remove them. No
# maintainer script runs.
apt_unpack()
{
	local dir deb

	for dir in bin sbin lib lib64; do
		mkdir -p "$1/usr/$dir"
		ln -sfn "usr/$dir" "$1/$dir"
	done
	for deb in debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$1" --keep-directory-symlink --no-same-owner \
				--exclude=./usr/share/{doc,man,locale}
	done
	rm -r debs
}

host_suite()
{
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# The release to take things from when either would do.
default_suite()
{
	if [ "$(host_suite)" = bookworm ]; then
		echo bookworm
	else
		echo trixie
	fi
}
