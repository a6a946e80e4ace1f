"""DRNLM (Mirowski and Vlachos 2015): a recurrent language model that runs down the tree.

Each word is predicted from its ancestors and the relations that lead to it. The original unrolls
every path from the root and discounts the words that paths share; visiting each word once, level
by level, gives the same loss.
"""

import numpy as np
import torch
from torch import Tensor, nn

from rncrf.model.vectors import Vectors
from rncrf.papers.wdemb.corpus import RARE, Corpus
from rncrf.papers.wdemb.settings import EmbeddingSettings
from rncrf.papers.wdemb.trees import Forest
from rncrf.system.progress import Progress, silent
from rncrf.text.sentences import NO_HEAD

_LEARNING_RATE = 0.02


class TreeLanguageModel(nn.Module):
    """`h = sigmoid(U head_word + W head_state + F relation)`, then a softmax over classes.

    The two rows after the vocabulary stand for any rare word and for the root's head.
    """

    def __init__(self, words: int, relations: int, dimension: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words + 2, dimension)
        self.relations = nn.Embedding(relations + 1, dimension)
        self.recurrence = nn.Linear(dimension, dimension)
        cutoffs = sorted({max(1, words // share) for share in (32, 8)})
        self.output = nn.AdaptiveLogSoftmaxWithLoss(dimension, words + 1, cutoffs, div_value=1.5)
        nn.init.uniform_(self.words.weight, -0.1, 0.1)
        nn.init.uniform_(self.relations.weight, -0.1, 0.1)

    def forward(self, forest: Forest) -> Tensor:
        """Return the mean negative log-probability of the forest's words."""
        rare, root = self.words.num_embeddings - 2, self.words.num_embeddings - 1
        words = torch.from_numpy(np.where(forest.words == RARE, rare, forest.words)).long()
        heads = torch.from_numpy(forest.heads).long()
        is_root = heads == NO_HEAD
        relations = torch.where(is_root, 0, torch.from_numpy(forest.relations).long() + 1)
        inputs = self.words(torch.where(is_root, root, words[heads])) + self.relations(relations)

        levels = [is_root.nonzero()[:, 0]]
        states = [torch.sigmoid(inputs[levels[0]])]
        while True:
            # One slot more, so that a root's head finds no place either.
            places = torch.full((len(words) + 1,), -1)
            places[levels[-1]] = torch.arange(len(levels[-1]))
            level = (places[heads] >= 0).nonzero()[:, 0]
            if not len(level):
                break
            inherited = self.recurrence(states[-1][places[heads[level]]])
            states.append(torch.sigmoid(inputs[level] + inherited))
            levels.append(level)
        loss: Tensor = self.output(torch.cat(states), words[torch.cat(levels)]).loss
        return loss


def train_drnlm(
    corpus: Corpus, settings: EmbeddingSettings, progress: Progress = silent
) -> Vectors:
    """Return the input vectors. Take the dimension, epochs and seed from `settings`."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        model = TreeLanguageModel(len(corpus.words), len(corpus.relations), settings.dimension)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    random = np.random.default_rng(settings.seed)
    order = corpus.shuffled(settings.epochs_for(corpus.token_count), random)
    for turn, block in enumerate(order):
        progress("Training DRNLM", turn / len(order))
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - turn / len(order))
        optimiser.zero_grad()
        model(corpus.block(block)).backward()
        optimiser.step()
    return Vectors(corpus.words, model.words.weight.detach().numpy()[: len(corpus.words)])
