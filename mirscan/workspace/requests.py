"""What to ask of a batch scheduler for a planned run."""

import logging
from math import ceil

from mirscan.workspace.folder import Plan

# Times leave room over those in docs/benchmarks.md, which are of a slow core.
ARRAY_MINUTES_PER_MB, PREDICT_MINUTES_PER_MB = 0.4, 0.025
FAST_GAIN = 10  # the fast rule extracts at least this many times as fast as the others
STARTING_MINUTES = 10  # the first job on each kind of CPU compiles the kernels
BASES_FOR_A_TASK, MOST_TASKS = 100_000_000, 1000  # Slurm's arrays end there by default
BASES_FOR_A_CPU, FEWEST_CPUS, MOST_CPUS = 500_000_000, 2, 8  # of predict
TASK_GB, PREDICT_GB, PREDICT_GB_PER_CPU, PREDICT_GB_PER_GB = 2, 2, 1, 1
BYTES_PER_BASE, HAIRPIN_BYTES_PER_BASE = 2, 3  # the first is for the genome and the shortlist

logger = logging.getLogger(__name__)


def log_requests(plan: Plan) -> None:
    # Extraction's time and hairpins are those of this many bases under the default rule.
    folded = plan.bases / (FAST_GAIN if plan.settings.rule == "fast" else 1)
    tasks = min(ceil(folded / BASES_FOR_A_TASK), MOST_TASKS)
    logger.info(
        "plan: for extract with --part I/%d: --array=1-%d --cpus-per-task=1 --mem=%dG --time=%d",
        *(tasks, tasks, TASK_GB),
        STARTING_MINUTES + ceil(ARRAY_MINUTES_PER_MB * folded / 1e6 / tasks),
    )
    cpus = min(max(FEWEST_CPUS, ceil(plan.bases / BASES_FOR_A_CPU)), MOST_CPUS)
    logger.info(
        "plan: then for predict: --cpus-per-task=%d --mem=%dG --time=%d",
        cpus,
        PREDICT_GB + PREDICT_GB_PER_CPU * cpus + round(PREDICT_GB_PER_GB * plan.bases / 1e9),
        # Not divided among the CPUs, since the last steps use only one.
        2 * STARTING_MINUTES + ceil(PREDICT_MINUTES_PER_MB * plan.bases / 1e6),
    )
    disk = BYTES_PER_BASE * plan.bases + HAIRPIN_BYTES_PER_BASE * folded
    logger.info("plan: allow %.1f GB of disk", 0.1 + disk / 1e9)
