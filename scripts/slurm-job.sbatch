#!/usr/bin/env bash
# One job that runs any command on all its ranks. If that makes a sketch, it stores its work as it goes, and requeues
# itself before the time limit. Options given to sbatch override the lines below.
#
#   sbatch -N 4 -n 16 -c 8 scripts/slurm-job.sbatch sketch /data/dump -o dump.srk
#   sbatch -N 4 -n 16 -c 8 scripts/slurm-job.sbatch extract /data/dump -o dump.parquet
#
#   STATSREDUCE             the program (default: build/statsreduce here, or else on the PATH)
#   STATSREDUCE_LAUNCHER    default `srun --mpi=pmix`; or `mpirun --bind-to none`
#   STATSREDUCE_CHECKPOINT  a folder that all nodes see (default: statsreduce-JOBID.parts, removed on success)
#   STATSREDUCE_GRACE       seconds for the ranks to store their work before the requeue (default 45)
#SBATCH --job-name=statsreduce
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -uo pipefail

# In a shell from srun, sbatch passes on the variables of that step.
unset "${!SLURM_STEP_@}" "${!SLURM_PTY_@}" "${!PMI_@}" PMIX_RANK PMIX_NAMESPACE

program=${STATSREDUCE:-$([[ -x build/statsreduce ]] && echo build/statsreduce || echo statsreduce)}
read -ra launcher <<<"${STATSREDUCE_LAUNCHER:-srun --mpi=pmix}"
parts=${STATSREDUCE_CHECKPOINT:-statsreduce-$SLURM_JOB_ID.parts}
export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1} # since Slurm 22.05, srun does not take it from sbatch

# Only a pass that makes a sketch has anything to store.
checkpoint=(--checkpoint "$parts")
case " $* " in *" --exact "* | *" --words "* | " stream "* | " extract "*) checkpoint=() ;; esac
# A checkpoint would turn an exact query into an estimate.
of_the_sample='^(--(approximate|save|size|seed|nodes|record|drop|from|error)(=|$)|-k)'
if [[ ${1:-} == query ]] && ! printf '%s\n' "$@" | grep -E -- "$of_the_sample" >/dev/null; then checkpoint=(); fi
folder=$parts previous=
for word; do
  if [[ $previous == --checkpoint || $word == --checkpoint=* ]]; then folder=${word#--checkpoint=} checkpoint=(); fi
  previous=$word
done

stored() { printf '%s\n' "$folder"/*.list; }
stored_before=$(stored)

"${launcher[@]}" "$program" "$@" "${checkpoint[@]}" &
job=$!
near_limit=false
trap 'near_limit=true' USR1
wait $job
status=$?

if $near_limit; then
  kill -USR1 $job
  for ((waited = 0; waited < ${STATSREDUCE_GRACE:-45}; waited++)); do
    kill -0 $job 2>/dev/null || break
    sleep 1
  done
  if ! kill -0 $job 2>/dev/null; then
    : # it has finished
  elif [[ $(stored) == "$stored_before" ]]; then
    echo "The time limit is near, and this run stored nothing new, so it is not requeued. Ask for more time." >&2
  else
    echo "The time limit is near. The work so far is stored, and the job is requeued." >&2
    scontrol requeue "$SLURM_JOB_ID"
  fi
  wait $job
  status=$?
fi

if ((status == 0)) && [[ -z ${STATSREDUCE_CHECKPOINT:-} ]]; then rm -rf -- "$parts"; fi
exit $status
