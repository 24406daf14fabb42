"""Mooij et al.'s simulated cause-effect pairs: four variants of 100 pairs each, one pair a seed.

The cause is the first column at even seeds, and the second at odd ones. ``rows`` keeps at most that
many of a pair's 1,000 rows, at random. The mean of the metric ``direction`` is the accuracy.
"""

from score import Dataset
from score.core.options import check_choice
from score.recorded.datasets import check_rows, check_standardize, rescaled
from score.recorded.layouts import Pairs
from score.recorded.sources import Source

CITATION = (
    "Mooij, Peters, Janzing, Zscheischler and Schölkopf (2016). Distinguishing cause from effect "
    "using observational data: methods and benchmarks. JMLR 17(32)."
)
ARCHIVE = "https://github.com/aleximmer/loci/archive/da61b8cdf95cbbc00fc42d351f89e64410f535f4.zip"
CHECKSUMS = {
    "SIM": """
        00323e047e97 90a436f0098a b6bfdaab6f5f 79da708fc194 f0e66f8646b4 8334fbdbe99e bf4fee191c41
        a589e625386c 8396f60e1b82 327b0c02395e f5627d751c1e d2566781732a f3752b9f6a82 2b0959f7b0d1
        72c636f04fb9 24f5db29004e 24759b8d9d2b 037719a0444e 4ad942bd4cb0 5b916c75eaf7 a5e5b21a190b
        fc163126fdb9 f4689a8a7737 72fba7c31c9b 19a1ac1c15b3 e5897e624e12 e522529b1e05 04e4b6c6b175
        4b87bdd4a205 c9ee47390af3 722b920a90b6 f4700403e17f 22393bb69fc8 e9d8924e968c ce6f3073c8b7
        1e9014485040 b5957fdf6c04 841f17623d2c 8c736c67cd37 8a7a5a89d020 4b7246363537 d55f5d4b915d
        b08fa6f10baa 2a3209525cf3 018bd241d295 49b78b8c5429 e3adcc00ceae cf6d19039220 d29ea1907dde
        ea432661d9a8 a13a4bcddf1e 835922694c15 2d1f441d31fc cf9c93bc0b30 25f9420d987b abe3f2a29756
        b984080ce8bb 2ff825f49dcc cb1c756a4c98 c0f24afbd27e 082750d8acfd 5682ee64f72c c1ac1e6bb39f
        f93cc3fff97f b74084f8db0d 7f1bef510c70 c25f2b4734a9 94b57b7fef43 3f7d07c9f35c b79ab7ac786a
        6a959e3edfa0 12f934ac002c bc10050a4cf3 d0fea4d58ed8 469026b2945a 06defed7aca6 982c32ac481f
        488a731edbef 680e91d15197 e4848f7ca311 bbe5c5c529f3 9cf97e7c53dd 49b195d9a8a3 b2de0b47fd19
        e382e420057d 253de2c98b5a 06afee8ab55a e88c19dd043b 287583aea07f fb3fe8c2750b 890b9db8227f
        7289f557afcb 1490581c6ad3 72b985692554 259f30c81726 1414d0468529 64155a191361 4ef2961f783e
        c0ebe2e84a9f 288bbc22ca17 3b9221846d50
    """,
    "SIM-c": """
        a4ab4a3ad047 78f62a26f49d 6c5203ea51fe f3ce79072cbd b3eeb1039f40 106a897f5ec6 0cb26cfba51d
        c00c18eb51b3 e99c127730e8 a5d43bb4b021 95a0ab4f5ef2 d2a5f75d4767 5125f491ffda f5c3e78c6371
        74dd0b3b419e 20ced070662d 82551c19b57c ef60ead1dd07 f5ce1b3843eb acb32bbc9d71 0413c0959c10
        5de5a43afb19 b1cfe2116dec b24c58c52d4f 55dea3d48186 9b9b3951241c c4e5c93130cd 9b1617590735
        13b36a7f8e85 50b7bb21830b 29191aa3c336 a756528f3e28 a89a1540ebbd 0638511d7391 4563d87d7fa2
        fc009947a1ce 18dd5cf4cc60 a3a7b3d4e400 02c96212a5e3 de1ab457cc97 ebdc2f1883b1 0de727a6f9bc
        4832f1255446 7045e2be615e 55acd9eac968 ee9aec39f2fe 614c6dcfbce9 5e312708502e 1d02700f921d
        8e8c88bb1077 f732be656966 950afd8e62c3 022407d2363a 6d5d08adb811 19afb9679008 5e700fcb6f40
        2947b60f7b93 38f999b780e7 1bcdb2f5c132 4fa3b878b070 8a6dedaf79e8 593b47290c41 d3c7344a424b
        6353bc4ece38 9adba065decf fe19377d394d bfa47b9cdb75 df6d0129709e 3e53e55ad2dc 3b30c74b5a2a
        f03b8cfb7b47 0eb4f4208890 2d6b6afb5c6a 0b99fd7cbf81 9deb5fc1ed89 f934469cf5be e2d6069b0c0d
        0bb47026584e d253da6f1219 64ea2a470dc6 d0af5133b130 d615d015a96f fa3f8c671580 8fdfa4ee3153
        ff0a87d2e2d7 6b697fc436fa 004e6714bbe9 a5c51375a683 61aa0ea4fc74 207faef2aa54 521ffe0f163d
        7ddd695c760a 3d4e31d4eef8 f7a1574b1b04 74f82b54db6d 99a566823fa1 c923d50e1c6f a2c4561caec6
        cf89b822558e 085cfeab8a24 0534790689cb
    """,
    "SIM-G": """
        00323e047e97 fa4fcbd800d2 c982e11319d1 36514d1759ea 2f323373502f 2131f58c05da 5d401d00f89c
        50489d628a4c baae68456eb0 b8753fff2699 4b58e6c45f90 f278abb8fcf7 03cdffb335e4 67bb69950b25
        581f3f748c3a bf22fefbb2bc 4a85e6275b54 d7186b8c290b 1133a2b0af97 50378cd7dcc9 31f2c96982d2
        420d6f303181 46af64c062f7 f52f7c127f0d b4c9095a2d1c 0e7b8c80b7c2 cb045370b0d5 eaa51873267b
        e5cb37363030 de2f09f21e3c 5fdc557ce469 03dd80846cc3 33327ae4fbd1 696a104eaed2 84d6c193a616
        66cea7677f97 fb00126384c1 ecc38467ea3d f934fed77e60 bd401c7dfee2 902a1a6c029b 6e38da6f4cbe
        e00a5b7c9137 055d48a06551 5f0e66401630 7fbad1f64000 9959f20ac6e5 39825eb7c3e0 d91eced4142b
        fea340d730d4 3a1830441c38 f41fbe75444b 02bea0e3c9aa 0ebfa6d9fd7a 11acb6fe0660 9539276f63db
        35a4c30a8b0e 33c502c47214 359a0c15998e 8679683b0346 128fc78d378b bddf39cf5d82 88677130c50a
        b0da54996ee4 57de891cbfca daca0a26e174 c5bd937e247e 49cde9617436 3fb86a9715c3 baa22f8a8504
        077bcb489b8f 4ca3e23a72d4 0a28e73bb67b 5c648fbac927 91676604cd4e 8c36ece665ed f660b71cf0b9
        de44933d3810 43c1be072935 4326307007f8 5b93f8bc7d8a d2915291a02b fe81f1cae817 a716039c5f2a
        bfdef74b5827 a0b05a257c29 dca3927e7b7c e00116503db9 004b0df4101c 2a28fe000618 a0c7091d56e1
        44bd151b0f61 70dd102d7fbf e7517f8a09c1 1c83e91af939 34ea8e500cb8 75858affd94e 092851f371a5
        e057db537588 a8148fceb90f 656bdc7c86f6
    """,
    "SIM-ln": """
        00323e047e97 25d5c87985b3 71afcd1d7e5d 191a12032f65 345723da3a61 121badbc8dbb 6442707f86c9
        b3e0b74178f9 a0528e795f64 6be196e720eb f6784d2b098f 39725bb426c4 e884b4c3a5e2 ad6351f78607
        ca3d6659d75b 5a9339423842 284cdb7d2b6d f3cb0a578593 e93d64c72781 b1ab5973ce3e 9639c88ef0ca
        2d3291e70e77 6555b926160c c1921d742ef1 1429fc675d75 7c23e23fc01d 0702e1b29f27 22eeaf1cb8e0
        7ded9da6842f f3296034cf85 03635914f222 7994697854df 5a53737ede2e c1cf701b3439 4b7b342080b5
        c24577f31535 2bbcf68b4a20 36ca90454108 689490cceb71 0d77b08f3eaf edb6c1086ef6 094fba005434
        dfb429cc87ef bc8fb6d41c2e c21886b7d44f d53b0a883fdd 30b6ae2c2133 447cc70ac2b8 7029ae828757
        52dfd55f8de8 a99ed5daebb8 22947bfc7df5 55c92b2dc99c 103a79353717 0f40c2b2aab0 587c9ca385d8
        9633c6116d3d 36f3b01d46a2 75f148c3884f c2e8c5743e53 af67791a3753 058e1c1003c2 baa670379230
        b7f699d56622 1f4f9668aa23 47a07a22dedf 6ad525a89ee5 159bdc1d0554 4a92ed6b74b4 9de9eb49a5a8
        19d47e37101e 0f33f6e5a960 7759aa573609 0f95cc7c090f def5e3ad3453 bf456796c3a7 a0c13b7e8ef7
        4fdee539811f 36cc18312be9 2d740d3dc828 025f8aefed56 356a7d9f4221 317b334455c1 48c765415ccb
        227005d94ab9 3f43b3d33255 a4dd741debb4 846aa88f7307 2aa51c16070a fc17b99b94bb 4ce19edf9f29
        c39ef82ce84b 855aab26b8ba 62b63e5ea042 865ffaa4dc50 657adbd5aa12 4f96a09a757b 61d90b6b41a8
        831b6ab947ff d3b135c93881 39e2020e6dcb
    """,
}


def _collection(variant: str) -> Pairs:
    check_choice("variant", variant, list(CHECKSUMS))
    source = Source(f"the {variant} pairs", ARCHIVE)
    return Pairs("sim_pairs", source, range(1, 101), CHECKSUMS[variant])


def check(
    *, variant: str = "SIM", rows: int | str = "all", standardize: str | bool = "none"
) -> None:
    _collection(variant)
    check_rows(rows)
    check_standardize(standardize)


def prepare(*, variant: str = "SIM", **options: object) -> None:
    _collection(variant).fetch()


def seeds(*, variant: str = "SIM", **options: object) -> list[int]:
    return _collection(variant).seeds()


def generate(
    *, seed: int, variant: str = "SIM", rows: int | str = "all", standardize: str | bool = "none"
) -> Dataset:
    return rescaled(_collection(variant).dataset(seed, rows), standardize)
