#!/usr/bin/env bash
# Submits a job array that sketches the files, without MPI, and a job that then merges the sketches. Prints the merge
# job's id. The result is the sketch that one pass would give.
#
#   scripts/slurm-array.sh TASKS OUTPUT.srk FILE... [-- OPTIONS OF sketch]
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
esac

if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 TASKS OUTPUT.srk FILE... [-- OPTIONS OF sketch]" >&2
  exit 2
fi
tasks=$1 output=$2
shift 2
parts=$(mktemp -d -- "$output.parts.XXXXXX")
for ((files = 0; $# > 0; files++)); do
  if [[ $1 == -- ]]; then shift && break; fi
  printf '%s\n' "$1" >>"$parts/$((files % tasks)).txt"
  shift
done

array=$(sbatch --parsable --job-name=statsreduce-sketch --array="0-$((files < tasks ? files - 1 : tasks - 1))" "$0" --task "$parts" "$@")
sbatch --parsable --job-name=statsreduce-merge --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes "$0" --merge "$parts" "$output"
