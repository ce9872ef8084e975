#!/usr/bin/env bash
# Prints the time of a clean release build of each library, with its default features.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

measure() {
    rm -rf "$scratch/game" && cargo new --quiet --vcs none "$scratch/game" && cd "$scratch/game"
    cargo add --quiet "${@:2}" && cargo fetch --quiet
    SECONDS=0
    cargo build --quiet --release --target-dir target
    echo "| $1 | $SECONDS s | $(($(cargo tree --prefix none | sed 's/ (.*//' | sort -u | wc -l) - 1)) |"
    cd "$scratch"
}

printf '| Library | Clean build | Crates |\n|---|--:|--:|\n'
measure hecs hecs@=0.11.2
measure vixen-ecs --path "$repository/vixen-ecs"
measure bevy_ecs bevy_ecs@=0.20.1
