"""For `nkcore check`: how far a share of alleles may be from the published replication's."""

LIMITS = {"largest_difference": 0.04}
