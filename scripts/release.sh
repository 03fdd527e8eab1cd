#!/usr/bin/env bash
# Tags HEAD with the version in package.json, moves the Action's tag to it, and attaches the npm package to a release.
# If the last step fails, it can be run again on the same commit.
set -euo pipefail

refuse() {
  echo "$1" >&2
  exit 1
}

action_tag=v1
tag=v$(node -p 'require("./package.json").version')
commit=$(git rev-parse HEAD)
on_origin() { git ls-remote origin "$1" | cut -f1; }

[ "$(on_origin refs/heads/main)" = "$commit" ] || refuse 'Only the latest commit of main can be released.'
released=$(on_origin "refs/tags/$tag")
[ "${released:-$commit}" = "$commit" ] || refuse "$tag is already released. Raise the version in package.json."

package=$(npm pack --silent)
tags=("$commit:refs/tags/$tag")
flags=()
# A version such as 1.0.0-beta.1 is only for those who ask for it.
if [[ $tag == *-* ]]; then flags+=(--prerelease); else tags+=("+$commit:refs/tags/$action_tag"); fi
git push --atomic origin "${tags[@]}"
gh release create "$tag" "$package" --verify-tag --generate-notes "${flags[@]}"
