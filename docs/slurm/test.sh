#!/bin/bash
# Runs regions.sbatch on a one-node Slurm of its own, on loopback, killing one task and submitting again.
# It needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export TROPIC=$here/../../bin/tropic
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$work"' EXIT
cd "$work"

await() { # a command's success, for up to three minutes
	for _ in $(seq 1800); do
		"$@" && return
		sleep 0.1
	done
	echo "timed out on: $*" >&2
	tail ./*.log ./*.out >&2
	return 1
}
node_is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }
has_begun() { compgen -G 'shards/.tropic-*.part' >/dev/null; }

host=$(hostname -s)
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=$host NodeAddr=127.0.0.1 CPUs=1
PartitionName=main Nodes=$host Default=YES
CONF
mkdir state spool
(umask 077 && head -c 1024 /dev/urandom >munge.key)
munged -F -f --key-file munge.key --socket "$work/munge.socket" --pid-file munge.pid --seed-file munge.seed 2>munge.log &
daemons+=($!)
await test -S munge.socket
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D 2>slurmd.log &
daemons+=($!)
await node_is_idle

"$TROPIC" random network 4-40-40-40-1 --seed 1 -o net.json
submit() { sbatch --parsable --array=0-3 "$here/regions.sbatch" shards 4 net.json --box=-1:1; }

job=$(submit)
await has_begun
scancel "${job}_0"
await queue_is_empty
if "$TROPIC" merge shards/*.shard || has_begun; then
	echo "the killed task left a file" >&2
	exit 1
fi

submit >/dev/null
await queue_is_empty
[ "$(cat ./*.out | grep -c 'already done')" = 3 ]
diff <("$TROPIC" merge shards/*.shard | grep regions) <("$TROPIC" regions net.json --box=-1:1 | grep regions)
echo "The merged counts equal those of one run."
