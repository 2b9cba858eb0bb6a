# Change `cpu` and `gpu` to your cluster's names, which `sinfo` lists. With one partition, keep the second line.
partitions:
  cpu: {}
  gpu: {max_gpu: 1}
