"""Times every ensemble through every interface, beside its peers: `python -m loadtest.bench --help`.

Turns. A row's items are cut into three successive slices. After a warm-up on other items, each system takes the first
slice, then each the second in the opposite order, then each the third. Both sides of a ratio always get the same
items, and the ratio is the median of the three slices'. A rate is all items over all seconds, and the quality score is
of the very outputs that were timed. The table's "items" says where a slow peer or interface got a sample.

Ours is `postedit serve`, timed at the client. Against a peer it is called over gRPC, and translates with context, APE,
QE and alignment off. Another interface is held to the blocking gRPC client with the same steps on. It is timed as its
user waits: with the start of the command's process, or from an upload to the workbench's last result. `suggest` and
`refine` take one item a call, so their bulk is eight callers at once. "Short" and "long" are each the median of three
sentences sent alone.

A peer runs the same weights on the same device and cores, in a process of its own, with tokenization timed and loading
not. It sorts each slice by length, and batches it by tokens. Its layout is searched on the first slice (its first 48
pairs for `estimate`): each split of the cores into workers and threads, then the batch doubled or halved while that
helps. The best is kept for that machine.

No item was trained or tuned on, nor was any part of translation's three sets. The other ensembles' scores need
people's labels, so their items include test sets of Wikipedia and Europarl, whose other parts were: see `workloads`.
"""
