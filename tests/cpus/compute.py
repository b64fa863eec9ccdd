"""`compute.py FOLDER OUT PART...` runs what is in the folder, on whichever CPU this is, with few imports."""

import sys
from pathlib import Path

import numpy as np

from postedit_ensemble.search.products import open_session


def products(folder):
    """In several heights, since ONNX Runtime has a kernel for each."""
    session, x = open_session(folder / "worst.onnx"), np.load(folder / "x.npy")
    return {
        f"sums {rows}": np.vstack([session.run(None, {"x": x[at : at + rows]})[0] for at in range(0, len(x), rows)])
        for rows in (1, 2, 7, len(x))
    }


def models(folder):
    from postedit_ensemble.search import kernels
    from postedit_ensemble.search.decoder import Decoder, Sentence
    from postedit_ensemble.search.network import Marks, Network

    found, (source, target) = {}, np.random.default_rng(0).integers(3, 85, (2, 70)).tolist()
    for name, marks in (("dual", Marks(target, [1] * 70)), ("marian", None)):
        decoder = Decoder(Network(folder / name))
        decoder.encode(seats := [decoder.seat(Sentence(source, 1, 70, (), marks)) for _ in range(2)])
        found[name], found[f"{name} alone"] = (
            decoder.feed(seat.rows, [target[:size]], [range(size)] if marks else ())[0]
            for seat, size in zip(seats, (70, 1), strict=True)
        )
    scores = np.random.default_rng(0).normal(size=(3, 256)).astype(np.float32)
    found["best"], found["totals"] = kernels.rank(scores, np.full(3, 5))
    return found | {"gelu": kernels.gelu(scores)}


if __name__ == "__main__":
    folder, out, *parts = sys.argv[1:]
    np.savez(out, **{name: x for part in parts for name, x in globals()[part](Path(folder)).items()})
