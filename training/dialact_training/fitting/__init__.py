"""What all learners share: matrices, splits, choosing, calibration and thresholds."""
