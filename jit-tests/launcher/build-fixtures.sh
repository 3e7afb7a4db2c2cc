#!/usr/bin/env bash
# Fills the folder $1 with what the scenarios run: the sources in fixtures/, their classes, and jars of them.
set -euo pipefail
cp -R "$(dirname "$0")"/fixtures/. "$1"
cd "$1"
javac() { "$JAVA_HOME/bin/javac" -J-XX:TieredStopAtLevel=1 --release 17 "$@"; }
jar() { "$JAVA_HOME/bin/jar" --create --file "$@"; }

javac classes/*.java library/*.java
javac library-17/*.java
javac greeter/module-info.java greeter/greeter/*.java

mkdir lib modules
jar lib/library.jar -C library Library.class
jar multi-release.jar -C library Library.class --release 17 -C library-17 Library.class
jar modules/greeter.jar --main-class greeter.Main -C greeter .
printf '%s\n' 'Class-Path: lib/library.jar' 'Add-Opens: java.base/java.lang' \
    'Add-Exports: java.base/jdk.internal.misc' > manifest
jar app.jar --main-class Show --manifest manifest -C classes .
