"""Numeric descriptions of hairpins, in named sets.

Q and D are the sums of -p log2 p and of p (1 - p) over the probabilities p of all possible pairs.
A shuffle is a uniformly drawn permutation with the same dinucleotide counts, seeded by the
sequence. An N adds to the length, but to no word, triplet or state.

Where the papers leave a choice, or their tools differ from them:

- fs1's rule for stems (`tree`) is fitted to HuntMi's output. `dS` comes from ViennaRNA's energies,
  where HuntMi asks UNAFold.
- The regression for fs1's zD was fitted on 4,491 sequences: miRBase's precursors, Arabidopsis DNA
  and random chains of skewed composition. None was of the worm or human, on which it is tested.
- ssf's `p_value` is randfold's, (R + 1) / (shuffles + 1), and its trigrams are divided by L - 2.
- `mismatch` follows XGEM's paper; the authors' tool treats more than 1 mismatch as 1.
- The partition function smooths dangling ends as ViennaRNA does, which miRNAfe's table requires.
  Unlike ViennaRNA's, it keeps the rounding of each loop to 0.01 kcal/mol, which matters only for
  hairpin loops of over 30 nt and away from 37 degrees.
"""
