#!/usr/bin/env bash
# The action's first step: puts a release's `aas`, or that of a given archive, on the PATH.
set -euo pipefail

fail() {
  echo "::error title=aas::$*"
  exit 2
}

# The name that the release workflow gives this runner's platform.
target() {
  case "$RUNNER_OS $RUNNER_ARCH" in
    "Linux X64") echo x86_64-unknown-linux-gnu ;;
    "Linux ARM64") echo aarch64-unknown-linux-gnu ;;
    "macOS X64") echo x86_64-apple-darwin ;;
    "macOS ARM64") echo aarch64-apple-darwin ;;
    *) return 1 ;;
  esac
}

# The action may be pinned to a commit, so its ref need not name a release.
own_version() {
  sed -n 's/^version = "\(.*\)"$/v\1/p' "$GITHUB_ACTION_PATH/Cargo.toml" | head -n 1
}

# Downloads this platform's archive to $archive, and holds it to the release's checksum.
download() {
  local name version release expected actual

  name="aas-$(target).tar.gz" || fail "there is no release for $RUNNER_OS on $RUNNER_ARCH; give the input \`archive\`"
  version=${AAS_VERSION:-$(own_version)}
  [[ $version =~ ^[A-Za-z0-9._+-]+$ ]] || fail "the input \`version\` is not a tag such as v0.1.0"
  release=$GITHUB_SERVER_URL/$AAS_REPOSITORY/releases/download/$version

  for file in "$name" SHA256SUMS; do
    curl --fail --silent --show-error --location --retry 3 --output "$folder/$file" "$release/$file" ||
      fail "cannot download $release/$file; name a published release in \`version\`, or give \`archive\`"
  done

  archive=$folder/$name
  expected=$(awk -v name="$name" '$2 == name { print $1 }' "$folder/SHA256SUMS")
  actual=$(shasum --algorithm 256 <"$archive" | cut -d ' ' -f 1)
  [[ $actual == "$expected" ]] || fail "$name does not have the checksum that its release lists"
}

folder=$(mktemp -d "$RUNNER_TEMP/aas.XXXXXX")
archive=${AAS_ARCHIVE:-}
[[ -n $archive ]] || download

mkdir "$folder/bin"
[[ -f $archive ]] || fail "the input \`archive\` names no file"
tar -xzf - -C "$folder/bin" aas <"$archive" || fail "the archive is no .tar.gz with \`aas\` at its top"

"$folder/bin/aas" --version
echo "$folder/bin" >>"$GITHUB_PATH"
