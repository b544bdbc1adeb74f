#!/usr/bin/env bash
# Finds or installs llama.cpp, and prints its folder on stdout. docs/models.md describes the routes.
set -euo pipefail

readonly TAG=v0.9.0
readonly CONDA_BUILD=9222
readonly REPOSITORY=${BATON_LLAMA_REPOSITORY:-https://github.com/ggml-org/llama.cpp}
readonly REACH_SECONDS=5
readonly LOCK_SECONDS=7200

say() { echo "install-llama: $*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

# The same folders and names that LlamaHome.java accepts.
holds_library() {
    local folder file
    for folder in . lib lib64 bin build/bin; do
        for file in "$1/$folder"/libllama.*; do
            case ${file##*/} in
                *.so | *.so.* | *.dylib) if [ -f "$file" ]; then return 0; fi ;;
            esac
        done
    done
    return 1
}

# A symbolic link to the owner's process id: it is made atomically everywhere, and macOS has no flock.
take_lock() {
    local owner waited=0 misses=0
    until ln -s "$$" "$root/lock" 2>/dev/null; do
        owner=$(readlink "$root/lock" || true)
        if [ -z "$owner" ]; then # Once, its owner may just have left.
            misses=$((misses + 1))
            if [ "$misses" -lt 3 ]; then continue; fi
            say "cannot make a symbolic link in $root. Make it writable, or set BATON_CACHE to another folder."
            exit 1
        fi
        if ! kill -0 "$owner" 2>/dev/null && mkdir "$root/stale.$owner" 2>/dev/null; then
            if [ "$(readlink "$root/lock" || true)" = "$owner" ]; then rm -f "$root/lock"; fi
            rmdir "$root/stale.$owner"
            continue
        fi
        if [ "$waited" -eq 0 ]; then say "waiting for another installation (process $owner)"; fi
        if [ "$waited" -ge "$LOCK_SECONDS" ]; then
            say "gave up waiting. If no installation is running, delete $root/lock"
            exit 1
        fi
        sleep 1
        waited=$((waited + 1))
    done
    trap 'rm -f "$root/lock"' EXIT
}

upstream_answers() {
    local probe ticks=0
    GIT_TERMINAL_PROMPT=0 git ls-remote --exit-code --tags "$REPOSITORY" "$TAG" >/dev/null 2>&1 &
    probe=$!
    while kill -0 "$probe" 2>/dev/null; do
        if [ "$ticks" -ge $((REACH_SECONDS * 5)) ]; then
            kill "$probe" 2>/dev/null
            break
        fi
        sleep 0.2
        ticks=$((ticks + 1))
    done
    wait "$probe" 2>/dev/null
}

build_upstream() {
    local tool source=$root/source origin=\$ORIGIN
    for tool in git cmake c++; do
        if ! have "$tool"; then
            say "cannot build llama.cpp $TAG: $tool is not installed"
            return 1
        fi
    done
    if ! upstream_answers; then
        say "cannot build llama.cpp $TAG: $REPOSITORY does not answer"
        return 1
    fi
    if [ "$(uname)" = Darwin ]; then origin=@loader_path; fi
    local flags=(-DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON -DGGML_NATIVE=ON
        "-DCMAKE_INSTALL_PREFIX=$1" -DCMAKE_INSTALL_LIBDIR=lib "-DCMAKE_INSTALL_RPATH=$origin"
        -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON -DLLAMA_BUILD_COMMON=OFF -DLLAMA_BUILD_TESTS=OFF
        -DLLAMA_BUILD_TOOLS=OFF -DLLAMA_BUILD_EXAMPLES=OFF -DLLAMA_BUILD_SERVER=OFF -DLLAMA_BUILD_APP=OFF)
    PATH=$PATH:/usr/local/cuda/bin:/opt/rocm/bin
    if have nvcc; then
        flags+=(-DGGML_CUDA=ON)
    elif have hipconfig; then
        flags+=(-DGGML_HIP=ON "-DCMAKE_HIP_COMPILER=$(hipconfig -l)/clang")
    fi
    say "building llama.cpp $TAG for this machine, which takes some minutes (log: $root/build.log)"
    rm -rf "$source" "$1"
    if ! {
        git clone --depth 1 --branch "$TAG" "$REPOSITORY" "$source" &&
            cmake -S "$source" -B "$source/build" "${flags[@]}" &&
            cmake --build "$source/build" --parallel "$(getconf _NPROCESSORS_ONLN)" &&
            cmake --install "$source/build"
    } >"$root/build.log" 2>&1; then
        say "the build failed:"
        tail -n 15 "$root/build.log" >&2
        return 1
    fi
    rm -rf "$source"
    holds_library "$1"
}

install_conda() {
    local tool
    for tool in micromamba mamba conda; do
        have "$tool" || continue
        say "installing conda-forge's llama.cpp $CONDA_BUILD with $tool (log: $root/conda.log)"
        rm -rf "$1"
        if "$tool" create --yes --prefix "$1" --override-channels --channel conda-forge \
            "llama.cpp=$CONDA_BUILD" >"$root/conda.log" 2>&1 && holds_library "$1"; then
            return 0
        fi
        say "$tool failed:"
        tail -n 15 "$root/conda.log" >&2
    done
    return 1
}

if [ -n "${LLAMA_HOME:-}" ]; then
    if ! holds_library "$LLAMA_HOME"; then
        say "LLAMA_HOME is $LLAMA_HOME, which holds no shared libllama."
        say "Point it at a llama.cpp built with -DBUILD_SHARED_LIBS=ON, or unset it to have one installed."
        exit 1
    fi
    cd "$LLAMA_HOME" >/dev/null && pwd
    exit
fi

root=${BATON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/baton}/llama
mkdir -p "$root"
root=$(cd "$root" >/dev/null && pwd)

# The link "current" is made last, so an interrupted installation is never taken for a whole one.
if ! holds_library "$root/current"; then
    take_lock
    if holds_library "$root/current"; then
        :
    elif build_upstream "$root/$TAG"; then
        ln -sfn "$TAG" "$root/current"
    elif install_conda "$root/b$CONDA_BUILD"; then
        ln -sfn "b$CONDA_BUILD" "$root/current"
    else
        say "llama.cpp could not be installed. Do one of these, then try again:"
        say "  - install git, cmake and a C++ compiler, to build $TAG from $REPOSITORY"
        say "  - install micromamba, mamba or conda, to get conda-forge's build"
        say "  - set LLAMA_HOME to a shared-library build of llama.cpp $TAG or b$CONDA_BUILD"
        exit 1
    fi
fi
echo "$root/current"
