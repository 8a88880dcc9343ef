"""What happens to findings after a run: the baseline and the output formats."""
