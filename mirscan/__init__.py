"""Find microRNA precursors in whole genomes."""

from mirscan.workspace.kernels import choose_kernel_cache

choose_kernel_cache()
