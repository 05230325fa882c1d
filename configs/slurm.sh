#!/usr/bin/env bash
# Submits a whole run to Slurm: plan, then an array that extracts the parts, then predict.
#
#     slurm.sh TASKS OUT POSITIVES GENOME...
#
# POSITIVES is a FASTA file of known precursors, or the word none for the shipped families.
#
# Give one task to each 100 Mb, or to each Gb under the fast rule; the requests below then suit
# genomes of up to 4 Gb. Set MIRSCAN_CONFIG to a preset or a TOML file for other options,
# MIRSCAN_CPUS to predict's CPUs (2), and SBATCH_PARTITION, SBATCH_ACCOUNT and the like for your
# site. To resume after any failure, run this again. Prints predict's job id.
set -euo pipefail

tasks=${1:-} cpus=${MIRSCAN_CPUS:-2} count='^[1-9][0-9]*$'
if (($# < 4)) || [[ -z $3 || ! $tasks =~ $count || ! $cpus =~ $count ]]; then
    echo "usage: [MIRSCAN_CPUS=N] slurm.sh TASKS OUT POSITIVES|none GENOME..." >&2
    exit 2
fi

plan_request=(3G --cpus-per-task=1 --time=30)
array_request=(2G --cpus-per-task=1 --time=60)
predict_request=("$((6 + cpus))G" --cpus-per-task="$cpus" --time=120)

out=$2 positives=$3
[[ $positives != none ]] || positives=
options=(--out "$out" ${MIRSCAN_CONFIG:+--config "$MIRSCAN_CONFIG"})

refuse() {
    echo "slurm.sh: $1" >&2
    exit 1
}

# Sets `job`. Each job is this script again, with the same arguments and its stage in the environment.
submit() {
    local stage=$1 memory=$2
    shift 2
    # Where memory is not scheduled, nodes claim 1 MB, and any request for more is refused.
    [[ $(sinfo --noheader --format=%m | sort -u) == 1 ]] || set -- --mem="$memory" "$@"
    job=$(MIRSCAN_STAGE=$stage sbatch --parsable --export=ALL --kill-on-invalid-dep=yes \
        --job-name="$stage-mirscan" --output="mirscan-$stage-%j.log" "$@")
    job=${job%%;*}
    echo "slurm.sh: $stage is job $job, and logs to mirscan-$stage-*.log" >&2
}

case ${MIRSCAN_STAGE:-} in
plan)
    exec mirscan plan "${options[@]}" -- "${@:4}"
    ;;
parts)
    exec mirscan extract "${options[@]}" --part "$SLURM_ARRAY_TASK_ID/$tasks"
    ;;
predict)
    exec mirscan predict ${positives:+--positives "$positives"} "${options[@]}"
    ;;
*)
    command -v mirscan >/dev/null || refuse "mirscan is not on the PATH; activate its environment"
    for file in ${positives:+"$positives"} "${@:4}"; do
        [[ -f $file && -r $file ]] || refuse "$file: no such file; check the path"
    done
    submit plan "${plan_request[@]}" "$0" "$@"
    submit parts "${array_request[@]}" --array="1-$tasks" --dependency="afterok:$job" "$0" "$@"
    submit predict "${predict_request[@]}" --dependency="afterok:$job" "$0" "$@"
    echo "$job"
    ;;
esac
