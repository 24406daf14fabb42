"""Post-nonlinear data from GraN-DAG's authors: 50 sets of 1,000 rows and 10 variables, one a seed.

``graph`` is ER1 or ER4, with 10 or 40 edges on average.
"""

from score import Dataset
from score.core.options import check_choice
from score.recorded.datasets import check_standardize, rescaled
from score.recorded.layouts import NumberedSets
from score.recorded.sources import Source

CITATION = (
    "Lachapelle, Brouillard, Deleu and Lacoste-Julien (2020). Gradient-based neural DAG learning. "
    "ICLR. Data under the MIT licence."
)
FOLDER = (
    "https://raw.githubusercontent.com/kurowasan/GraN-DAG/"
    "d86ab59325730d742d67b4a1c964bde5145a9b9c/data/pnl"
)
ARCHIVES = {"ER1": "data_p10_e10_n1000_PNL_GP.zip", "ER4": "data_p10_e40_n1000_PNL_GP.zip"}
CHECKSUMS = {
    "ER1": """
        1a93c7a8c03e 545569a90ce9 3663b90b0290 18850fdefc08 21275aaa96d2 e0777deb6655
        7bb343518238 af3aabafc783 c758ea1df88e ef612983eb52 114fbcddf882 9b66447f3977
        5c93cf441ada 2138c4ea40bf 8cef6d241589 75ca76255e4f 330e1e0e722c e4d531d283ab
        9da7fcd98409 13e7f95a4e9b 19c781eeca36 04316b6a6250 8f62b70abda7 372f0aae67fd
        c11a89fa95d9 f9b462de969b 1bf1ac62fd73 6b8cd64db7cb b20fcd79e242 9001dc04f83f
        45b5da128fbe afd9aa8c3d91 ae5f9f4cda7e 7a52d7703771 17efc64619f0 b40228dfcb09
        a1fe19f33db2 b32c7fbb0f7d 4edb9dcb26d9 5c81e445a17b 56a1625488db 3c65c7cb021e
        93d8c0ebe5dd 72b77515e3df 2f229d444e8e baf5d27bab87 86314e7e0a89 1a72f768a904
        effa79034969 5b6312a1fb7b 56cb77cda38f afa70350c534 5f906b239f8c 4787604ffb00
        71e645565dc8 ebca13c34e99 9fb42daa5195 faff01cae45b 9ee4619e103e 5cbdcd82f4f5
        72a409dad1f3 0d6b02e28ccf 435db9bfe7ee a58e778cbee8 db025d37597e 4b37b4bd2fd4
        0c54acefead6 989f6c9c16e4 030a78af9266 02065a079a11 14b447710780 cc2679a20b13
        3ee8c03c5c22 06ed0699c015 6726f81a1b57 db45e893e2c1 6fe4da0a5979 d0586e32bbcc
        5102af58d171 09df1ed7cd58 50759b4f177f 7b2dce7a5b15 9cd8b7371532 0334e3534106
        5284f9a6b479 5328194d67a4 0abdab7c9e5e b6c014805f83 27c0f0419f76 745866205962
        f94ef01138d0 84d8561bbccb 51c7517b80ba c62d27ad8732 02b99b0817fc 57a449faa894
        843284e85500 fb451baff5fd f508e1d87017 58eb0c23b0f1
    """,
    "ER4": """
        27d889ec8142 395f9ea54682 5ca906dc6d13 6d14e5d26385 1b6d885e5e6e 07a371dc3852
        47c58ca19903 5434bf524d89 6fc47dfd8b0e 7f88a86672bf 760543f9375a 51e705a407a8
        f69503f07945 33beda3d99d0 077a0245ef3e d1884e78d19d b4a3060e4b7c 24ff80750b0d
        3c565c49c6a5 04e28a4e3235 dc9806ac0e42 e6dc21f73078 7d0b242f4688 f0b09bb11eff
        e8142a8dae66 d14b6dabb718 61ddf818f734 cd7eb2b0d84f 19827c8bd0b2 e4ae4eb8f643
        1decdcb78b80 557e32f82c59 afd88d76f622 7662a56ba510 4eb7625b7af7 26d870c0ae50
        a0a8ef01f3db ee38839c68c4 e326527d502b 171e90382efd afa88367d478 84013f5e47ad
        0b2b2bf93a36 8de420515dfd 4de5cbc0a2a6 29397c6c27d4 f35f97581a04 3b95ace0f27c
        3975bcd4bc73 d0103709ea95 c0204b0a3f01 7df5da68796d 94f9fff1de71 9d5c5d2aae64
        b1dadbcb4dae d42de66a6d87 91fd8fa3f2f8 5b88e3ae74ff 737dfced7c60 e99fcd920de1
        371ad1af159f b0219cbcbd98 926b2c43c211 946990e2d41b e762a8c6b3bd fdd57be5aeaa
        1ceef7f32e9b 7e6c86b366cf 1155d750ecbf b0d1cb6d7e42 28a2c5a33628 a0c15bba3a70
        3327ddef205f a871ec563771 de6abe6072f7 644bf929a6d0 b00218ff8e76 e4cf9207bf4a
        d9a6715c139d 5b775d5f4c3f c50f2985a9a4 1a9f603cd773 d3ca2c4de587 33a9303885f8
        d93121ca88fb bde091e2138f 74fe43108ad8 526547c0def6 abd87ca08baa c9dad70a048c
        659a271dfec7 38dc4b9109cf ca281036b368 1d61e24548f0 0cab0382af33 bba4773c38fa
        f091f701705b d816e82caa32 0ace3516891e f0788498214a
    """,
}


def _collection(graph: str) -> NumberedSets:
    check_choice("graph", graph, list(ARCHIVES))
    source = Source(f"the post-nonlinear {graph} data", f"{FOLDER}/{ARCHIVES[graph]}")
    return NumberedSets("post_nonlinear", source, "x", CHECKSUMS[graph])


def check(*, graph: str = "ER1", standardize: str | bool = "none") -> None:
    _collection(graph)
    check_standardize(standardize)


def prepare(*, graph: str = "ER1", **options: object) -> None:
    _collection(graph).fetch()


def seeds(*, graph: str = "ER1", **options: object) -> list[int]:
    return _collection(graph).seeds()


def generate(*, seed: int, graph: str = "ER1", standardize: str | bool = "none") -> Dataset:
    return rescaled(_collection(graph).dataset(seed), standardize)
