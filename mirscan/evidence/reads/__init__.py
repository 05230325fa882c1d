"""Small-RNA reads as evidence: which hairpins they confirm, and how many each arm has."""
