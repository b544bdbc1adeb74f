#!/usr/bin/env bash
# Usage: build-llama.sh FOLDER cpu|cuda|rocm TAG GPU_TARGETS. A step of the Dockerfile beside it.
#
# An image runs on other machines than the one that built it. So this compiles the kernels for every generation of the
# builder's CPU architecture, and ggml loads the best at start-up.
set -euo pipefail
folder=$1 variant=$2 tag=$3 targets=$4

# docs/llama-cpp.md names the cards. By default llama.cpp has only PTX (-virtual) for data centre cards, which the driver
# must compile at start-up. 100 has both forms, for cards newer than this CUDA.
CUDA_TARGETS='50-virtual;61-virtual;70-real;75-real;80-real;86-real;89-real;90-real;100;120a-real'
ROCM_TARGETS='gfx908;gfx90a;gfx942;gfx950;gfx1030;gfx1100;gfx1101;gfx1102;gfx1150;gfx1151;gfx1200;gfx1201'

mkdir -p "$folder"
[[ -n $tag ]] || exit 0

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates cmake g++-14 git make
export CC=gcc-14 CXX=g++-14 # the newest Arm kernels need it

flags=(-DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON
  -DGGML_NATIVE=OFF -DGGML_BACKEND_DL=ON -DGGML_CPU_ALL_VARIANTS=ON)
for part in COMMON TESTS TOOLS EXAMPLES SERVER APP; do flags+=("-DLLAMA_BUILD_$part=OFF"); done
case $variant in
  cuda) flags+=(-DGGML_CUDA=ON -DCMAKE_CUDA_HOST_COMPILER=g++-14 "-DCMAKE_CUDA_ARCHITECTURES=${targets:-$CUDA_TARGETS}") ;;
  rocm)
    flags+=(-DGGML_HIP=ON "-DCMAKE_HIP_COMPILER=$(hipconfig -l)/clang" "-DCMAKE_PREFIX_PATH=$(hipconfig -R)"
      "-DAMDGPU_TARGETS=${targets:-$ROCM_TARGETS}")
    ;;
esac

git clone --depth 1 --branch "$tag" https://github.com/ggml-org/llama.cpp /source
cmake -S /source -B /build "${flags[@]}"
cmake --build /build --parallel "$(nproc)"
cp -P /build/bin/lib*.so* /source/LICENSE "$folder"
