"""Studies: their files, jobs, results and reports."""
