"""Plan a study's jobs, run them, and supervise each."""
