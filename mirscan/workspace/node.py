"""What this job may use of its machine. Nothing here imports a numerical library."""

import os
from pathlib import Path

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def usable_cpus() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()]
    if (slurm := os.environ.get("SLURM_CPUS_PER_TASK", "")).isdigit():
        limits.append(int(slurm))
    quota = Path("/sys/fs/cgroup/cpu.max")
    if quota.is_file() and (fields := quota.read_text().split())[0].isdigit():
        limits.append(int(fields[0]) // int(fields[1]))
    return max(1, min(limit or 1 for limit in limits))


def use_one_library_thread() -> None:
    """Work is spread over processes. Takes effect only before NumPy is imported."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))


def usable_memory() -> int:
    """In bytes."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if (slurm := os.environ.get("SLURM_MEM_PER_NODE", "")).isdigit() and int(slurm):
        limits.append(int(slurm) * 2**20)
    quota = Path("/sys/fs/cgroup/memory.max")
    if quota.is_file() and (text := quota.read_text().strip()).isdigit():
        limits.append(int(text))
    return min(limits)
