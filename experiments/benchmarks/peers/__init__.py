"""Scripts that do our commands' jobs with other libraries. They import nothing of ours."""
