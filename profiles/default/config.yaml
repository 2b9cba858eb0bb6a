# Snakemake reads this on every run, from any folder and beside any --profile.
__use_yte__: true
__definitions__:
  - import os, sys

# Not with --jobs or a cluster's profile: there it would set every job's threads by this host's cores.
? >-
  ?if "SNAKEMAKE_PROFILE" not in os.environ
  and not any(word.startswith(("-j", "--jobs", "--profile")) for word in sys.argv)
: cores: all

# After a kill, the same command goes on, because our Snakefile takes a lock that ends with its process.
# A workflow that includes ours, and so has to name this profile, keeps Snakemake's own lock.
rerun-incomplete: true
?if not any(word.startswith("--workflow-profile") for word in sys.argv):
  nolock: true

# A file that was touched but not changed reruns nothing, whatever its size. Rules hash their own code.
max-checksum-file-size: 1PB
rerun-triggers: [mtime, params, input, software-env]
