# Set-up shared by benches/run, jit-tests/run and .ci/run, which source this file.
# Nothing is installed that is there already.

has() { command -v "$1" > /dev/null; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Installs a package, given its names for apt, dnf, pacman and zypper. An empty name means that there is none.
install_package() {
    if has apt-get; then
        [[ ${apt_is_updated-} ]] || as_root apt-get update -qq || true
        apt_is_updated=yes
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1"
    elif has dnf && [[ $2 ]]; then
        as_root dnf install -y "$2"
    elif has pacman && [[ $3 ]]; then
        as_root pacman -S --needed --noconfirm "$3"
    elif has zypper && [[ $4 ]]; then
        as_root zypper --non-interactive install "$4"
    else
        return 1
    fi >&2
}

# Prints the home of a JDK, with its compiler, of a release that matches the pattern $1.
find_jdk() {
    local on_path home
    on_path=$(readlink -f "$(command -v javac)" || true)
    for home in "${JAVA_HOME-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /usr/lib64/jvm/*; do
        if [[ -x $home/bin/javac && -d $home/lib/server ]] && grep -Eqs "^JAVA_VERSION=\"($1)\b" "$home/release"; then
            echo "$home"
            return
        fi
    done
    return 1
}

# Prints the home of a JDK of one of the releases given, and installs the first one on offer if there is none.
ensure_jdk() {
    local release
    find_jdk "$(IFS='|' && echo "$*")" && return
    for release; do
        echo "Installing JDK $release" >&2
        install_package "openjdk-$release-jdk-headless" "java-$release-openjdk-devel" "jdk$release-openjdk" \
            "java-$release-openjdk-devel" && find_jdk "$release" && return
    done
    echo "Found no JDK of a suitable release ($*), and could not install one. Install it, and set JAVA_HOME to its folder." >&2
    return 1
}

# What building and running Bromo needs besides Rust: a linker, and a JDK in JAVA_HOME.
set_up() {
    has cc || install_package build-essential gcc gcc gcc
    JAVA_HOME=$(ensure_jdk 17 21 25)
    export JAVA_HOME
}

# Maven, for the test of `bromo home`, and Jasmin, for the cases in assembly.
install_test_tools() {
    has mvn || install_package maven maven maven maven
    has jasmin || install_package jasmin-sable '' '' ''
    has mvn && has jasmin
}
