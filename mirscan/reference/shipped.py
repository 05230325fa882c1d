"""The families that come with mirscan. `training/models/families.py` builds them."""

from functools import cache

import numpy as np

from mirscan.reference.matching import ProfileMatcher
from mirscan.reference.profiles import Profiles
from mirscan.weights import load_arrays

FILE = "families.npz"
NAME = "mirscan's families (MirGeneDB 2.1 and miRBase 22)"


@cache
def shipped_profiles() -> Profiles:
    return Profiles(**load_arrays(FILE, "profiles/"))


@cache
def shipped_matcher() -> ProfileMatcher:
    return ProfileMatcher(shipped_profiles(), np.ones(len(shipped_profiles()), bool))


@cache
def shipped_names(kind: str) -> dict[str, str]:
    """`synonyms` gives a family's one name for its others, and `genera` a species code's genus."""
    return dict(load_arrays(FILE, "names/")[kind].tolist())
