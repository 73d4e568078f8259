#!/usr/bin/env bash
# Builds the libFuzzer targets under ASan and UBSan, and runs each for SECONDS of wall time (default 1800).
# Needs clang-16 and libclang-rt-16-dev.   usage: scripts/fuzz.sh [SECONDS [TARGET...]]
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-1800}
targets=("${@:2}")
((${#targets[@]})) || targets=(scanner sketch_file query)

cmake -S . -B build-fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-16 -DCMAKE_BUILD_TYPE=Fuzz -DSTATSREDUCE_FUZZ=ON \
  -DCMAKE_CXX_FLAGS='-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS' >/dev/null
cmake --build build-fuzz --target "${targets[@]/%/_fuzz}"

corpus=build-fuzz/corpus
mkdir -p "$corpus"/{scanner,sketch_file,query}
printf '<!DOCTYPE r [<!ENTITY e "<b/>x">]><r><h>1</h>%s&e;</r>' "$(printf '<a n="%s"><t k="x" v="1,5"/><![CDATA[<]]></a>' {1..9})" >"$corpus/scanner/dtd"
printf '<r><h>1</h>%s</r>' "$(printf '<a n="%s"><b>2024-01-02</b><!-- <a> --></a>\n' {1..20})" >"$corpus/scanner/rows"
printf '//a[@n > 3]\nt[@k="x"]/@v\ncount(.//b) * ../@v' >"$corpus/query/first"
# The target reads a byte that chooses the format. For format 1 the frames' content follows; zstd stops after them.
{ printf '\0' && tail -c +10 tests/fixtures/format-1/drop.srk | { zstd -qd 2>/dev/null || true; }; } >"$corpus/sketch_file/format-1"
printf '\1abcd' >"$corpus/sketch_file/sampled"
printf '\2abcd' >"$corpus/sketch_file/whole"

# The parser recurses, so whole stacks of every allocation would fill the memory that the fuzzer watches.
export ASAN_OPTIONS=malloc_context_size=8
for target in "${targets[@]}"; do
  "build-fuzz/tests/${target}_fuzz" "$corpus/$target" -dict=tests/fuzz/words.dict -max_total_time="$seconds" -timeout=60 \
    -max_len="$([[ $target == sketch_file ]] && echo 8000 || echo 1000)" -artifact_prefix=build-fuzz/ -print_final_stats=1
done
