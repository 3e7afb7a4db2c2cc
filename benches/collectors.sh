#!/usr/bin/env bash
# Prints the table of docs/collectors.md: each collector on a program that churns 1 GB of live data. It needs GNU time.
# Usage: benches/collectors.sh [VM]
set -euo pipefail
vm=${1:-target/release/bromo}
java=$(dirname "$0")/java
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
javac -d "$work" "$java/memory/LiveChurn.java" "$java/common/Rng.java"

row() {
    command time -f '%e %M' -o "$work/time" \
        "$vm" -Xms3g -Xmx3g "$@" "-Xlog:gc:file=$work/log::filecount=0" -cp "$work" LiveChurn 1024 4 > /dev/null
    read -r seconds kilobytes < "$work/time"
    sed -nE 's/.* Pause .* ([0-9.]+)ms$/\1/p' "$work/log" | sort -n | awk -v flags="$*" -v time="$seconds" -v peak="$kilobytes" '
        { pause[NR] = $1; sum += $1 }
        END {
            printf "| `%s` | %.1f s | %.1f s | %.0f ms | %.0f ms | %.0f ms | %.0f MB |\n", flags, time, sum / 1000,
                pause[int(NR / 2) + 1], pause[int(NR * 0.99) + 1], pause[NR], peak / 1024
        }'
}

echo '| collector | whole run | paused | median pause | 99th percentile | longest | peak memory |'
echo '|---|--:|--:|--:|--:|--:|--:|'
for collector in Serial ParNew Parallel ConcMarkSweep; do row "-XX:+Use${collector}GC"; done
row -XX:+UseG1GC -XX:MaxGCPauseMillis=20
