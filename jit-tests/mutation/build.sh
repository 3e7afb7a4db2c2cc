#!/usr/bin/env bash
# Fills the folder $1 with the driver's classes, and $1/subjects with those that it mutates.
set -euo pipefail
cd "$(dirname "$0")"
javac() { "$JAVA_HOME/bin/javac" -J-XX:TieredStopAtLevel=1 --release 17 "$@"; }
javac -d "$1" ./*.java
javac -g -parameters -cp "$1" -d "$1/subjects" subjects/*.java
jasmin -d "$1/subjects" subjects/*.j
