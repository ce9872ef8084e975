#!/usr/bin/env bash
# Times the sample game's commands on projects of 200 and of 2,000 levels, which all use one prefab.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo build --quiet --release -p skirmish
game=$(realpath "${CARGO_TARGET_DIR:-target}")/release/skirmish
levels=$PWD/book/skirmish/levels
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for count in 200 2000; do
    mkdir "$scratch/$count"
    cp -R "$levels/props" "$scratch/$count"
    for ((level = 0; level < count; level++)); do
        cp "$levels/courtyard.ron" "$scratch/$count/$level.ron"
    done
done

seconds() {
    local TIMEFORMAT=%2R
    cd "$scratch/$1"
    { time "$game" "${@:2}" >/dev/null 2>&1; } 2>&1
}

echo '| Command, in seconds | 200 levels | 2,000 levels |'
echo '|---|--:|--:|'
while read -r -a command; do
    echo "| \`${command[*]}\` | $(seconds 200 "${command[@]}") | $(seconds 2000 "${command[@]}") |"
done <<'COMMANDS'
check .
users props/shrine.ron
upgrade .
set props/shrine.ron Lamp Light.intensity 5
apply 0.ron Shrine/Lamp Transform.position
rename props/shrine.ron Lamp Lantern
move props/shrine.ron holy/shrine.ron
COMMANDS
