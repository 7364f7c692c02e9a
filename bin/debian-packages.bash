# shellcheck shell=bash
# Sourced by the scripts that unpack Debian's packages without installing them.

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Debian's main archive, as this system's own sources name it.
get_archive_address() {
  # shellcheck disable=SC2016 # the variable is apt's
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# Sets the array apt to an apt-get that has a state of its own, and downloads to STATE/archives.
# Usage: open_suite STATE SUITE ARCHITECTURE
open_suite() {
  local state=$1 archive
  archive=$(get_archive_address)
  if [[ -z $archive ]]; then
    apt-get -qq update || fail "apt has no package lists, and 'apt-get update' failed"
    archive=$(get_archive_address)
  fi
  [[ -n $archive ]] || fail "none of apt's sources is Debian's archive"

  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $2 main" \
    >"$state/sources.list"
  apt=(apt-get -qq -o "Dir::Cache=$state" -o "Dir::State::lists=$state/lists"
    -o "Dir::State::status=$state/status" -o "Dir::Etc::sourcelist=$state/sources.list"
    -o Dir::Etc::sourceparts=- -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true
    -o "APT::Architecture=$3" -o "APT::Architectures=$3")
  "${apt[@]}" --error-on=any update
}
