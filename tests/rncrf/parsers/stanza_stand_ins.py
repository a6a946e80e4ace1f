"""Models for Stanza's real code, made by its own trainers from a few lines.

Only the tokeniser learns enough to be of use: the tags and trees are noise.

    python -m tests.rncrf.parsers.stanza_stand_ins FOLDER

writes models of the size that Stanza publishes, for benchmarks with RNCRF_PARSER=stanza:FOLDER.
"""

import json
import logging
import random
import string
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

NEGATED = {"can't": "ca", "didn't": "did", "don't": "do", "wasn't": "was"}
TREES = (
    "The/DET/2/det soup/NOUN/5/nsubj {0}/AUX/5/cop n't/PART/5/advmod warm/ADJ/0/root",
    "We/PRON/4/nsubj {0}/AUX/4/aux n't/PART/4/advmod like/VERB/0/root cakes/NOUN/4/obj",
)
SMALL = (
    "--hidden_dim 8 --char_hidden_dim 8 --deep_biaff_hidden_dim 8 --word_emb_dim 8 "
    "--char_emb_dim 8 --tag_emb_dim 8 --num_layers 1 --no_pretrain"
)
RELATIONS = 50
PUBLISHED_VECTORS = (250_000, 100)


def write_stand_ins(folder, *, published_size=False):
    from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer

    logging.getLogger("stanza").setLevel(logging.ERROR)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        treebank = Path(scratch, "trees.conllu")
        treebank.write_text(_treebank())
        trees = ["--train_file", treebank, "--eval_file", treebank]
        size = SMALL.split()
        if published_size:
            size = ["--wordvec_pretrain_file", _write_vectors(folder / "pretrain.pt")]
        network = [*trees, *size, "--max_steps", 1, "--eval_interval", 1]
        lemmas = ["--num_epoch", 1, "--max_dec_len", 10] if published_size else ["--dict_only"]
        for name, trainer, options in (
            ("tokenize", tokenizer, _tokeniser_options(Path(scratch), published_size)),
            ("mwt", mwt_expander, [*trees, "--gold_file", treebank, "--dict_only"]),
            ("pos", tagger, network),
            ("lemma", lemmatizer, [*trees, *lemmas]),
            ("depparse", parser, [*network, "--no_checkpoint"]),
        ):
            place = ["--save_dir", folder, "--save_name", f"{name}.pt", "--shorthand", "en_test"]
            trainer.main([*map(str, options + place), "--cpu"])
    return folder


def _treebank():
    """The parser's time grows with the number of relations, so it has as many as English."""
    lines = []
    for number in range(RELATIONS - 7):
        lines += ["1\tup\tup\tADP\tADP\t_\t0\troot\t_\t_"]
        lines += [f"2\tand\tand\tX\tX\t_\t1\tdep:{number}\t_\t_", ""]
    for token, stem in NEGATED.items():
        for tree in TREES:
            for number, word in enumerate(tree.format(stem).split(), 1):
                form, tag, head, relation = word.split("/")
                if form == stem:
                    lines.append(f"{number}-{number + 1}\t{token}" + "\t_" * 8)
                columns = (number, form, form.lower(), tag, tag, "Foreign=No", head, relation)
                lines.append("\t".join(map(str, columns)) + "\t_\t_")
            lines.append("")
    return "\n".join(lines) + "\n"


def _tokeniser_options(scratch, published_size):
    """Its lessons are random letters. 1 ends a token, 2 a sentence, and 3 a multi-word token."""
    generator = random.Random(0)
    letters = string.ascii_lowercase * 4 + string.ascii_uppercase + string.digits
    texts, marks = [], []
    for _ in range(200):
        text = mark = ""
        for _ in range(generator.randint(2, 5)):
            word = "".join(generator.choices(letters, k=generator.randint(1, 7)))
            word = generator.choice([*NEGATED, *[word] * 20])
            text += word
            mark += "0" * (len(word) - 1) + ("3" if word in NEGATED else "1")
            comma = generator.random() < 0.1
            text, mark = text + "," * comma + " ", mark + "1" * comma + "0"
        stop = generator.choice([".", "!", "?", ""])
        texts.append(text[:-1] + stop)
        marks.append(mark[:-1] + "2" if stop else mark[:-2] + str(int(mark[-2]) + 1))
    (scratch / "text").write_text("\n\n".join(texts))
    (scratch / "marks").write_text("\n\n".join(marks))
    (scratch / "words").write_text(json.dumps([]))
    files = {"txt_file": "text", "label_file": "marks"}
    files |= {f"dev_{option}": name for option, name in files.items()} | {"mwt_json_file": "words"}
    options = "--lang en --steps 150 --lr0 0.02 --batch_size 16 --max_seqlen 50 --dropout 0"
    options += " --tok_noise 0 --unit_dropout 0.02 --feat_unit_dropout 0 --feat_dropout 0"
    options += "" if published_size else " --emb_dim 8 --hidden_dim 16"
    return [*options.split(), *(f"--{option}={scratch / name}" for option, name in files.items())]


def _write_vectors(path):
    import torch
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

    count, width = PUBLISHED_VECTORS
    vocabulary = PretrainedWordVocab([f"word{number}" for number in range(count)])
    Pretrain(vocab=vocabulary, emb=torch.randn(len(vocabulary), width)).save(str(path))
    return path


if __name__ == "__main__":
    write_stand_ins(Path(sys.argv[1]), published_size=True)
