#!/usr/bin/env bash
# Runs mpirun over three hosts, each a network namespace with its own name, where DISKS/hostN appears as DISKS/local.
# Start it as root, in new network, mount and PID namespaces.
#   unshare --net --pid --fork --mount-proc three-hosts.sh DISKS MPIRUN-ARGUMENTS...
set -euo pipefail
if [[ -n ${HOST_DISKS:-} ]]; then # mpirun calls us in place of ssh
  host=$1
  shift
  exec ip netns exec "$host" unshare --uts --mount sh -c "hostname $host; mount --bind '$HOST_DISKS/$host' '$HOST_DISKS/local'; $*"
fi

export HOST_DISKS=$1
shift
mkdir -p /run/netns "$HOST_DISKS/local"
mount -t tmpfs none /run/netns
ip link set lo up
ip link add switch type bridge
ip address add 10.78.0.254/24 dev switch
ip link set switch up
for n in 1 2 3; do
  ip netns add host$n
  ip link add port$n type veth peer name eth0 netns host$n
  ip link set port$n master switch up
  ip -n host$n address add 10.78.0.$n/24 dev eth0
  ip -n host$n link set eth0 up
  ip -n host$n link set lo up
done
mpirun --mca plm_rsh_agent "$(realpath "$0")" --mca plm_rsh_no_tree_spawn 1 --mca btl self,tcp --bind-to none \
  -H host1:2,host2:2,host3:2 "$@"
