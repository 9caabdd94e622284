"""What a run tells its user: failures, the summary, the JSON report, and what was pruned."""
