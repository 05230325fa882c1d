"""Minimum free energy structures, identical to RNAfold's.

This is Zuker's algorithm on Turner 2004 energies, with ViennaRNA's defaults: dangles on both sides,
lone pairs allowed, and interior loops of up to 30 bases. `paired`, `branches`, `forks` and
`exterior` are the tables usually called C (or V), M, M2 and F (or W):

    paired(i, j)   = min  hairpin(i, j)
                          paired(p, q) + loop(i, j, p, q)
                          forks(i + 1, j - 1) + closing(i, j)
    stem(k, j)     = paired(k, j) + branch(k, j)
    forks(i, j)    = min  forks(i, j - 1)
                          branches(i, k - 1) + stem(k, j)
    branches(i, j) = min  branches(i, j - 1), forks(i, j), stem(k, j) for any k >= i

`fill` computes a vector of rows at a time. Energies are 16-bit integers of 0.01 kcal/mol, added
with saturation. A sequence that goes below about -300 kcal/mol is folded again with 32-bit lanes,
which are compiled on first need.

Profiles. Stacks, the smallest loops, mismatches and dangles depend on at most four letters at each
end of a pair, so each is written out for all rows, once for each word that occurs at j. If column j
ends in GC, all its stacks are `paired[j - 1, row + 1:]` plus the profile for GC from `row` on.

Larger loops. Their energy is a sum of three parts: for the two gaps, the outer pair and the inner
pair. The pairs' parts depend on the loop's kind: bulge, 1 x n, 2 x 3 or generic. For recent
columns, `enclosed` holds `paired` plus the inner part, so trying a shape is a shifted load and a
minimum. Loops from the sizes in `model.LONG` on are tried only where a lower bound beats the best
energy so far, which keeps the results exact. Three more layers make each bound one load:

    LATER_START   a narrow 3' gap and any long 5' gap
    EARLIER_END   a narrow 5' gap and any long 3' gap
    GROWING       both gaps above two

`slope` and `long_floor` are derived from the tables at the temperature in use, so that every long,
lopsided shape costs at least `long_floor + slope * (size - LONG)`. GROWING uses the observation of
Lyngsø, Zuker and Pedersen (1999) that a loop keeps its asymmetry when both gaps grow by one, so
such a loop under (i, j) costs at least `2 * slope` more than one under (i + 1, j - 1).

Multiloops. A stem (k, j) can improve a row i < k only if it improves row k itself. Few stems do,
and only those are combined with column k - 1, which removes most of the cubic work.

tests/folding/test_engines.py compares the kernel with ViennaRNA, ties included.
"""
