"""Contrastive tuning (thesis chapter 5): example sampling, the InfoNCE loss, MACE and Li et al."""
