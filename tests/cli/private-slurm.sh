#!/usr/bin/env bash
# Runs a command against a four-node Slurm of its own. Start it as root, in new network and PID namespaces, so that
# nothing outside can reach the daemons and all of them end with the command.
#   unshare --net --pid --fork --mount-proc private-slurm.sh STATE-FOLDER COMMAND...
set -euo pipefail
state=$1
shift
ip link set lo up
# Slurm's name look-ups fail on a host that has only a loopback address.
ip link add slurm0 type bridge
ip address add 10.77.0.254/24 dev slurm0
ip link set slurm0 up

mkdir -p "$state"/{controller,node{1..4}}
mungekey --create --force --keyfile "$state/munge.key"
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" --pid-file="$state/munge.pid" \
  --log-file="$state/munge.log" --seed-file="$state/munge.seed"
export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=private
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmctldPidFile=$state/controller.pid
SlurmctldLogFile=$state/controller.log
SlurmdSpoolDir=$state/%n
SlurmdPidFile=$state/%n.pid
SlurmdLogFile=$state/%n.log
# With one temporary folder for all nodes, their PMIx servers would collide.
TmpFS=$state/%n
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
TopologyPlugin=topology/tree
NodeName=node[1-4] NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=[17001-17004] CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
END
printf 'SwitchName=%s\n' 'odd Nodes=node[1,3]' 'even Nodes=node[2,4]' 'top Switches=odd,even' >"$state/topology.conf"
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
slurmctld -c
for node in node{1..4}; do slurmd -N "$node"; done
until [[ $(sinfo --noheader --states idle --format %D) == 4 ]]; do sleep 0.2; done

export OMPI_MCA_btl=self,tcp # the nodes share a host name, which confuses shared memory
"$@"
