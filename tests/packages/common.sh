# shellcheck shell=bash
# Sourced by each test, whose argument is the build folder. It leaves the test in an empty folder with an awkward name.
build=$(realpath "$1")
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"
export source_folder=$PWD

unset CLASSPATH JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS CRATONVM_CUDA_DRIVER CRATONVM_LOG RUST_LOG
[[ ! -v LC_ALL ]] || export CALLERS_LC_ALL=$LC_ALL
export LC_ALL=C.UTF-8 CRATONVM_CACHE_SIZE=0
scratch=$(realpath "$(mktemp -d -t 'paquet à moi.XXXXXX')")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# These tests are of Debian's own tools, so another system skips them.
needs_debian() { command -v dpkg >/dev/null || exit 77; }

# expect TEXT PATTERN: some line of the text matches the extended regular expression.
expect() {
  grep -qE -- "$2" <<<"$1" || fail "expected /$2/ in:"$'\n'"$1"
}

# expect_refusal PATTERN COMMAND...
expect_refusal() {
  local output
  if output=$("${@:2}" 2>&1); then fail "should have failed: ${*:2}"; fi
  expect "$output" "$1"
}

# expect_run_on gpu|cores METHOD TEXT: the text has the row of --gpu-stats which says so.
expect_run_on() { expect "$3" "^$1 +[1-9][0-9]* .* $2 at "; }

# pack GENERATOR [CPACK-OPTION...]: into the current folder.
pack() { cpack --config "$build/CPackConfig.cmake" -B "$PWD" -G "$@"; }

# check_installation PREFIX: it has every part, and runs its own example on both targets.
check_installation() {
  local part
  for part in include/cratonvm/cratonvm.hpp lib/{libcratonvm.so,pkgconfig/cratonvm.pc,cmake/cratonvm/cratonvm-config.cmake} \
    share/{java/craton-gpu-annotations{,-javadoc}.jar,man/man1/cratonvm{,-java-home}.1*,bash-completion/completions/cratonvm} \
    share/maven-repo/craton/gpu/craton-gpu-annotations/*/*{[0-9].jar,.pom,-sources.jar}; do
    compgen -G "$1/$part" >/dev/null || fail "$1 has no $part"
  done
  expect "$(cmake -E tar tf "$1"/share/maven-repo/craton/gpu/*/*/*-sources.jar)" '^craton/gpu/GpuKernel.java$'

  "$JAVA_HOME/bin/javac" -J-XX:TieredStopAtLevel=1 -d classes "$1/share/doc/cratonvm/examples/life/Life.java"
  "$JAVA_HOME/bin/java" -cp classes Life >expected
  local -A drivers=([gpu]=$1/lib/cratonvm/sim/libcuda.so.1 [cores]=no-such-driver.so)
  local target
  for target in "${!drivers[@]}"; do
    CRATONVM_CUDA_DRIVER=${drivers[$target]} "$1/bin/cratonvm" --gpu --gpu-min-work 1000 --gpu-stats -cp classes Life \
      >actual 2>statistics || fail "$(<statistics)"
    diff expected actual
    expect_run_on "$target" Life.step "$(<statistics)"
  done
}
