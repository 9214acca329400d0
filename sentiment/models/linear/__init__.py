"""The tuned kernel model in its explicit form: a weight for each short gappy subsequence."""
