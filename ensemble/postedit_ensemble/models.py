"""Opens an exported model with the class for the device that it was exported for."""

from pathlib import Path

from postedit_ensemble.cuda.device import is_half
from postedit_ensemble.cuda.networks import HalfEncoder, HalfNetwork
from postedit_ensemble.search.encoder import Encoder
from postedit_ensemble.search.network import Network
from postedit_ensemble.suggest.infiller import Infiller


class _HalfInfiller(Infiller, HalfEncoder):
    pass


def open_network(folder: Path) -> Network:
    return HalfNetwork(folder) if is_half(folder) else Network(folder)


def open_encoder(folder: Path) -> Encoder:
    return HalfEncoder(folder) if is_half(folder) else Encoder(folder)


def open_infiller(folder: Path) -> Infiller:
    return _HalfInfiller(folder) if is_half(folder) else Infiller(folder)
