#!/bin/sh
# Counts regions as a Slurm job array. The arguments are a folder for the shards, their number,
# and then those of "tropic regions":
#
#   sbatch --array=0-15 --cpus-per-task=8 regions.sbatch shards 16 model.onnx --box=-1:1
#   tropic merge shards/*.shard
#
# A shard appears only when it is whole, so submitting again does just the missing ones.
#SBATCH --job-name=tropic-regions
set -eu
folder=$1 shards=$2
shift 2
shard=$folder/$SLURM_ARRAY_TASK_ID-of-$shards.shard
if [ -e "$shard" ]; then
	echo "$shard is already done"
	exit 0
fi
mkdir -p "$folder"
exec "${TROPIC:-tropic}" regions "$@" --threads "${SLURM_CPUS_PER_TASK:-1}" --shard "$SLURM_ARRAY_TASK_ID/$shards" -o "$shard"
