"""miRNAss (Yones, Stegmayer and Milone, 2018): labels spread over a graph of similar rows.

The steps are `scaling`, `graph`, `negatives`, `spectrum`, `solver` and `threshold`. Each runs on
one thread, so that results do not depend on the number of workers.

The options of the R package, version 1.5, are named `nNearestNeighbor` (neighbours),
`missPenalization` (penalty), `scallingMethod` (scaling), `thresholdObjective` (objective),
`neg2label` (negative_share), `positiveProp` (positive_share) and `nEigenVectors` (eigenvectors).
This differs from that package in five cases:

- A row with more copies than neighbours becomes one node with them, since they would be joined only
  to an arbitrary few of each other.
- In a disconnected graph, zero eigenvalues do not count towards `eigenvectors`. Each component with
  a positive has its own level, and the others share one. Repeat families would otherwise use up the
  vectors, and take any score at no cost.
- If no multiplier gives z'z = n, z stays shorter; the rest would go to a vector of arbitrary sign.
- If over a third of the rows are positive and none is negative, at most half of the unlabelled rows
  are presumed positive, since the expected share must stay below 1.
- If ReliefF finds no useful column, z-scores are used.
"""
