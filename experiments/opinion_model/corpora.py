"""The openly licensed corpora whose sentences we have labelled. Only our labels are kept here."""

import json

from defusedxml import ElementTree

from sentiment.data.public import Corpus, fetch

CORPORA = {
    "dmaste": Corpus(
        "DMASTE by Xu et al. (2023); MIT",
        "NJUNLP/DMASTE/1be462cd7dd1479b314cc85234a59e8bc7cdf89b/dataset",
        {
            "beauty/train.txt": "84f21dad67479c4def3b9f0e558ebcf19065ba5efb7f082d3ffc48c1e71761e7",
            "beauty/test.txt": "a9d2b1eca11af4703ecd5eb435852374e382f7173488c912fa50c40a4d2e461c",
            "book/dev.txt": "1e2798c34c7693bababce8792199b8dfdbecb5bc1ecd8f35994f142e783210e0",
            "book/test.txt": "a802737f92c63c586361350ce1c0796f98a12617cb5d4e409fc7063cb5d6989b",
            "electronics/train.txt": "3c5289fd4c02f6e38eabca3872f45988bc96e3ed786c8a4097b2759da0ddb64e",
            "electronics/test.txt": "9b73c580fb1fe7a682c803a15972bca5be4df456ee0eae56a3f415a81446ebbb",
            "fashion/train.txt": "e0dba42ba613efa015d4b3d25e67f8f4be7ef34cf7f7fea55166693991e8b27b",
            "fashion/dev.txt": "e796797deb1cffe55a5433189d6108de60c01280bba952e444390ce2fef8a866",
            "fashion/test.txt": "7120152b49abd27d262adc2d28dffa37f69885d056b74870a72f4ce0fdac19e1",
            "grocery/dev.txt": "2363b6a9af4cf1a0da819fbc8c46ca1282fcacf04c690a28fb4eb624260b8bfc",
            "grocery/test.txt": "1f4d8b15e67c992a0ecfaf5b06a0444ac2edb35eee45264cca9941e75a037fd7",
            "home/train.txt": "1b1feaf2bfe49d62ec84c77d99ea8e215ea642c17b0a9045149dc3ac3cc90ffa",
            "home/test.txt": "55a2e4d8e94b06d5fc4c33b3b7711a906e4a9127f69a3bbf08d3142c3516dc63",
            "pet/dev.txt": "78501b2803e17fb5bade8ffad1d89a4b237770dd01b35e3a333577635f306b03",
            "pet/test.txt": "b7701333e4fbcfd3b59a2691b0393173aae348869c6147209b1c3adc4329db25",
            "toy/dev.txt": "28fe1f9d6b0aee04c360c07f88ed90e7d7182ad449baa8f99b04dba789d62210",
            "toy/test.txt": "a76c0bd36b97b794f1c802ea9fbbb59a3b2f28ae55244966c4386250f0fbd087",
        },
    ),
    "mams_atsa": Corpus(
        "MAMS-ATSA by Jiang et al. (2019); Apache-2.0",
        "siat-nlp/MAMS-for-ABSA/cddcdb0f423b3fdb2c76b70744737abed3a00d17/data/MAMS-ATSA/raw",
        {
            "train.xml": "26ba39142b28169ebc80408294f4e27493bd1e127c6aa2e85ab4bc750bf8017a",
        },
    ),
    "tsa_md": Corpus(
        "TSA-MD by Toledo-Ronen et al. (2022); Apache-2.0",
        "IBM/yaso-tsa/7c83da107496392d1c3ebc887dbf072588f0441a/TSA-MD",
        {
            "TSA-MD.train.json": "a148fcdd8ed4ad5f6a4a249c3ed500ad993c869655f039247dc39930aa5ef0f1",
            "TSA-MD.dev.json": "03a0fba03200498050931f987c9a110967e14addc60e2d667ca748982a5bdc50",
        },
    ),
}


def texts(domain: str) -> list[str]:
    """`domain` is a corpus's name, or "dmaste-" and one of its categories."""
    name, _, category = domain.partition("-")
    folder = fetch(name, CORPORA[name])
    files = [folder / x for x in CORPORA[name].files if x.startswith(category)]
    if name == "mams_atsa":
        return [x.text for file in files for x in ElementTree.parse(file).iter("text")]
    if name == "tsa_md":
        return [x["text"] for file in files for x in json.loads(file.read_bytes())]
    lines = (x for file in files for x in file.read_text("utf-8").split("\n") if x.strip())
    return [line.partition("####")[0] for line in lines]
