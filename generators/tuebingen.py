"""The usual 99 Tübingen cause-effect pairs, one a seed, each with its weight.

The cause is the first column at even seeds, and the second at odd ones. ``rows`` keeps at most that
many of a pair's rows, at random. The weighted mean of the metric ``direction`` is the accuracy.
"""

from score import Dataset
from score.recorded.datasets import check_rows, check_standardize, rescaled
from score.recorded.layouts import Pairs
from score.recorded.sources import Source

CITATION = (
    "Mooij, Peters, Janzing, Zscheischler and Schölkopf (2016). Distinguishing cause from effect "
    "using observational data: methods and benchmarks. JMLR 17(32)."
)
MULTIVARIATE, BINARY = (52, 53, 54, 55, 71, 105), (47, 70, 107)
PAIRS = [number for number in range(1, 109) if number not in MULTIVARIATE + BINARY]
CHECKSUMS = """
    a62c7dff7cef e546953993ac c9037362779c 5ea54c9a1def 52889161cc2d fb1307c9580f c18c93fbf85c
    cbcb9866307f abc37f98d21d b0908fd8e872 16a39c6418a2 652978b01acf 29ae2c6ffa0a 9a197e7846d7
    54b53561eaeb dec43aac5488 8454566e8a6a 18a2680d56bb ee4774e6adee 5f1953a30be1 dc0262aad7ac
    c63f4035154c b55c7f99ddfd a1df65795c20 530493d692fc ab3e0b74fa3d 905529bf1753 52ef2a520263
    a76ea2dc51eb ed46affe9ca8 6ae06a49da5c f91f795fad6e f5b2316bd659 3fac0a6f1402 db0c9cbd0c2a
    84cc86143b78 164ecf9c6177 973cbd4c597e eff358583606 ba42ca49d161 f08c359941ef 9c18cafef28a
    64b41a865850 d4a9a6a0d8f4 d802e5f1a3f0 8ffe0167e8c0 8f6fa553fb5a 0bf61886dd47 df1ed7b31913
    2a6824b7629c 4d20790477aa 3da998350dd4 b1aa82003e7f 11bf255b2f00 9cef9a47ee2d 1d589ab02cb9
    d7825a0f068f 6031abacd619 1cea85f6fb40 792ac85bd246 edfcfa1b920f cb2ecc648e14 123ca65b1fe4
    8709799681ab 4a326c3b56be f80ca9f5550e 5e533563ae3c 81774826f2de e1a8477b3925 e298c5cb2dc6
    1de381559c14 5a761ff27f58 19f49f66662b f35775cec4a7 0187a20b4813 39be319fb65b e84aaffb7e0d
    b62d16e2edf6 3739543ac5bb 9d17cd44c4bf 77632e5cb3bd af7984b58bfc 5f368588982e e6dd4a1d0c80
    6e5343c64033 d7faf85b0845 97adbf6f5a93 0a54ee9ec245 2336694a19aa b08493bb439a fe07e36bd2e1
    7e6f29a9c617 378b075b982d 352ff46ba223 8f542d7d8f8d 222f469448ee f52d4310b9aa 1ed182db7a96
    99317b56d034 1b8b51d36fc3
"""
SOURCE = Source("the Tübingen pairs", "https://webdav.tuebingen.mpg.de/cause-effect/pairs.zip")
COLLECTION = Pairs("tuebingen", SOURCE, PAIRS, CHECKSUMS)


def check(*, rows: int | str = "all", standardize: str | bool = "none") -> None:
    check_rows(rows)
    check_standardize(standardize)


def prepare(**options: object) -> None:
    COLLECTION.fetch()


def seeds(**options: object) -> list[int]:
    return COLLECTION.seeds()


def generate(*, seed: int, rows: int | str = "all", standardize: str | bool = "none") -> Dataset:
    return rescaled(COLLECTION.dataset(seed, rows), standardize)
