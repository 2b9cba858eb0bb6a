cores: all
# Wikimedia allows a client few connections.
resources:
  connections: 2
# So that a file which was touched but not changed reruns nothing, whatever its size.
max-checksum-file-size: 1PB
rerun-incomplete: true
