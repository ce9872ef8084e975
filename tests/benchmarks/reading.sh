#!/usr/bin/env bash
# Prints the time and the peak memory of reading scenes of growing size, and of refusing ones that
# pass a limit. Each is the quickest of three runs of the sample game, under a cap of 2 GiB.
# It needs GNU time.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo build --quiet --release -p skirmish
game=${CARGO_TARGET_DIR:-target}/release/skirmish
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Writes a scene of $1 entities. In the line $2, each `&` is the entity's number.
generate() {
    { echo '(entities: [' && seq "$1" | sed "s/.*/$2,/" && echo '])'; } >"$scratch/scene"
}

measure() {
    : >"$scratch/costs"
    for _ in 1 2 3; do
        (ulimit -v $((2 << 20)) && command time -aqf '%e %M' -o "$scratch/costs" "$game" "$@") \
            >/dev/null 2>&1 || [ $? = 1 ]
    done
    sort -n "$scratch/costs" | awk 'NR == 1 { printf " %.2f s, %d MB |", $1, $2 / 1000 + 0.5 }'
}

row() {
    printf '| %s |' "$1"
    for count in 10000 100000 1000000; do
        generate $count "$2"
        measure check "$scratch/scene"
    done
    echo
}

transform='Transform: (position: (&, 0, 2.5), rotation: (0, 0, 0, 1), scale: (1, 1, 1))'
printf '| Entities | 10,000 | 100,000 | 1,000,000 |\n|---|--:|--:|--:|\n'
row 'Valid' "(id: \"e&\", components: {$transform, SpawnPoint: (index: &)})"
row 'Three errors in each' '(id: "e&", parent: "lost&", components: {Transfrom: (), SpawnPoint: (index: 1.5)})'

printf '\n| Refused for | |\n|---|--:|\n| Its size, 513 MiB |'
truncate -s 513M "$scratch/scene"
measure check "$scratch/scene"
printf '\n| Its depth, a million brackets |'
head -c 1000000 /dev/zero | tr '\0' '(' >"$scratch/scene"
measure check "$scratch/scene"
printf '\n| Its decoded size, with that limit at 1 MiB |'
generate 1000000 '(components: {Transform: ()})'
measure check "$scratch/scene" --max-decoded-size $((1 << 20))
echo
