#!/usr/bin/env bash
# Submits job arrays, which need no MPI, and prints the id of the last job. The result is what one pass would give.
#
#   scripts/slurm-array.sh TASKS OUTPUT.srk FILE... [-- OPTIONS OF sketch]
#   scripts/slurm-array.sh TASKS FOLDER.parquet FILE... -- extract [OPTIONS]      or .csv, .jsonl, .xml
#   scripts/slurm-array.sh TASKS OUTPUT.csv FILE... -- query OPTIONS
#
# For extract, one array sketches the files, so that all parts get the same columns, and a second writes the parts.
# An exact query merges its groups as it runs, so it is one job of TASKS ranks, by slurm-job.sbatch.
#
# Choose the partition, time and so on with sbatch's own variables, such as SBATCH_PARTITION and SBATCH_TIMELIMIT.
# STATSREDUCE names the program (default: build/statsreduce here, or else on the PATH).
set -euo pipefail
program=${STATSREDUCE:-$([[ -x build/statsreduce ]] && echo build/statsreduce || echo statsreduce)}

# sbatch passes on its environment. In a shell from srun, that would make each task seem one of that step's.
unset "${!SLURM_STEP_@}" "${!SLURM_PTY_@}" "${!PMI_@}" "${!PMIX_@}"

case ${1:-} in
  --task)
    exec "$program" sketch --files-from "$2/$SLURM_ARRAY_TASK_ID.txt" -o "$2/$SLURM_ARRAY_TASK_ID.srk" "${@:3}"
    ;;
  --merge)
    "$program" sketch "$2"/*.srk -o "$3"
    exec rm -r -- "$2"
    ;;
  --schema)
    exec "$program" sketch "$2"/*.srk -o "$2/schema"
    ;;
  --extract)
    printf -v part 'part-%05d.%s' "$SLURM_ARRAY_TASK_ID" "${3##*.}"
    exec "$program" extract --files-from "$2/$SLURM_ARRAY_TASK_ID.txt" --schema "$2/schema" -o "$2/rows/$part" "${@:4}"
    ;;
  --publish)
    mv --no-target-directory -- "$2/rows" "$3"
    exec rm -r -- "$2"
    ;;
esac

refuse() { echo "$*" >&2 && exit 2; }
if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ || $3 == -- ]]; then
  refuse "usage: $0 TASKS OUTPUT FILE... [-- [extract|query] OPTIONS]"
fi
tasks=$1 output=${2%/} files=()
shift 2
while (($# > 0)) && [[ $1 != -- ]]; do files+=("$1") && shift; done
(($# == 0)) || shift

if [[ ${1:-} == query ]]; then
  exec sbatch --parsable --ntasks="$tasks" "$(dirname "$0")/slurm-job.sbatch" "$@" -o "$output" -- "${files[@]}"
fi
if [[ ${1:-} == extract ]]; then
  [[ $output =~ \.(csv|jsonl|parquet|xml)$ ]] || refuse "$output: the ending must be .csv, .jsonl, .parquet or .xml"
  [[ ! -e $output ]] || refuse "$output is there already; remove it, or choose another name"
  [[ ! " $* " =~ \ --(limit|schema|format)[\ =] ]] || refuse "--limit, --schema and --format are not for an array"
fi

# Each task gets files that follow each other, so that the parts are in their order.
tasks=$((${#files[@]} < tasks ? ${#files[@]} : tasks))
parts=$(mktemp -d -- "$output.parts.XXXXXX")
for i in "${!files[@]}"; do printf '%s\n' "${files[i]}" >>"$parts/$((i * tasks / ${#files[@]})).txt"; done

# Each job waits for the one before.
last=
submit() {
  local after=(${last:+"--dependency=afterok:${last%%;*}" --kill-on-invalid-dep=yes})
  last=$(sbatch --parsable --job-name="statsreduce-$1" "${after[@]}" "${@:2}")
}
array=--array=0-$((tasks - 1))
if [[ ${1:-} == extract ]]; then
  shift
  reading=() previous=
  for word; do
    if [[ $word =~ ^--(dtd|strict|keep-going|threads)(=|$) || $previous =~ ^--(dtd|threads)$ ]]; then reading+=("$word"); fi
    previous=$word
  done
  mkdir -- "$parts/rows"
  submit sketch "$array" "$0" --task "$parts" --size 1K --nodes 0 "${reading[@]}"
  submit schema "$0" --schema "$parts"
  submit extract "$array" "$0" --extract "$parts" "$output" "$@"
  submit publish "$0" --publish "$parts" "$output"
else
  submit sketch "$array" "$0" --task "$parts" "$@"
  submit merge "$0" --merge "$parts" "$output"
fi
echo "$last"
