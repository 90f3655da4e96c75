"""Generating tokens, within a grammar if there is one."""

import threading
from collections.abc import Generator, Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from llguidance import LLMatcher

from graphwright.errors import GraphwrightError, ModelError, first_line
from graphwright.models.chat.lookup import guess_next
from graphwright.models.chat.networks import Branch, Logits, load_network
from graphwright.models.chat.pages import PAGE_TOKENS, restore, save
from graphwright.models.chat.template import ChatTemplate, settings_in
from graphwright.models.chat.vocabulary import vocabulary_of
from graphwright.models.hub import fetch

_ALTERNATIVES = 8
_REMEMBERED = 30  # replies
_LONGEST_WINDOW = 8192


class Token(NamedTuple):
    data: bytes
    log_probability: float = 0.0  # among the tokens that the grammar allows
    alternatives: Sequence[tuple[bytes, float]] = ()


class Decoder:
    """One loaded model. Calls take turns, and each reuses the start that its prompt shares with the last."""

    def __init__(self, model: str) -> None:
        folder = fetch(model)
        try:
            self.template = ChatTemplate(folder)
            stated = settings_in(folder / "config.json").get("max_position_embeddings", _LONGEST_WINDOW)
            self.window: int = min(stated, _LONGEST_WINDOW)
            self._network = load_network(folder, self.window)
        except GraphwrightError:
            raise
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelError(f"Cannot load the model {model}: {first_line(error)}") from error
        self._vocabulary = vocabulary_of(self.template.tokenizer, self.template.end_tokens)
        self._read: list[int] = []
        self._texts: list[tuple[list[int], int]] = []  # each with where its reply starts, as replies are often alike
        self.tokens_read = 0
        self._lock = threading.RLock()

    def generate(
        self, prompt: list[int], grammar: str | None, limit: int, temperature: float, reuse_prefix: bool
    ) -> Generator[Token]:
        """Tokens that the grammar leaves no choice about cost no step of their own: they are read with the next one.

        Nor do tokens that were guessed right. A guess only saves time: each token is still the model's own choice.
        """
        if len(prompt) + limit > self.window:
            raise ModelError(
                f"{len(prompt)} prompt tokens and {limit} for the reply exceed the model's window of {self.window}."
            )
        matcher = None if grammar is None else LLMatcher(self._vocabulary, grammar, log_level=0)
        random = np.random.default_rng()
        tokens = list(prompt)
        ahead: dict[tuple[int, ...], Logits] = {}  # for the replies that the last step guessed at
        earlier, self._texts = self._texts, [*self._texts[-_REMEMBERED:], (tokens, len(prompt))]
        written = [token for text, start in earlier for token in text[start:]]
        while (room := limit - (len(tokens) - len(prompt))) > 0:
            if matcher and (forced := matcher.compute_ff_tokens()[:room]):
                matcher.consume_tokens(forced)
                tokens += forced
                yield from (Token(self._vocabulary.decode_bytes([token])) for token in forced)
                continue
            if matcher and matcher.is_error():
                raise ModelError(f"The reply's schema cannot be enforced: {matcher.get_error().splitlines()[0]}")
            if matcher and matcher.is_stopped():
                return
            if (reply := tuple(tokens[len(prompt) :])) not in ahead:
                guess = self._guess(written + tokens, matcher)[: room - 1]
                rows = self._logits(tokens + guess, reuse_prefix, last=len(guess) + 1)
                ahead, reuse_prefix = {(*reply, *guess[:count]): row for count, row in enumerate(rows)}, True
            scores = self._scores(ahead[reply], matcher)
            token = int(np.argmax(scores + temperature * random.gumbel(size=len(scores)) if temperature else scores))
            if token in self.template.end_tokens:
                return
            if matcher:
                matcher.consume_token(token)
            tokens.append(token)
            yield self._described(token, scores)

    def weigh(self, cases: Sequence[tuple[list[int], list[int]]]) -> list[float]:
        """For each prompt and ending, the log-probability that the ending follows."""
        read = self._read_together([Branch(prompt + ending[:-1], len(ending)) for prompt, ending in cases])
        return [
            sum(float(self._scores(row, None)[token]) for row, token in zip(logits, ending, strict=True))
            for logits, (_, ending) in zip(read, cases, strict=True)
        ]

    def next_tokens(self, prompts: Sequence[list[int]], count: int) -> list[list[tuple[bytes, float]]]:
        """For each prompt, the `count` likeliest next tokens with their log-probabilities."""
        read = self._read_together([Branch(prompt, 1) for prompt in prompts])
        return [self._likeliest(self._scores(logits[0], None), count) for logits in read]

    def _read_together(self, texts: Sequence[Branch]) -> Iterator[Logits]:
        """The logits of each text's last tokens. What all share is read once."""
        if (longest := max(len(each.tokens) for each in texts) + 1) > self.window:
            raise ModelError(f"{longest} prompt tokens exceed the model's window of {self.window}.")
        start = texts[0].tokens[: _shared_length(*(tokens[:-last] for tokens, last in texts))]
        branches = [Branch(tokens[len(start) :], last) for tokens, last in texts]
        with self._lock:
            if self._read[: len(start)] != start:
                self._logits(start, reuse_prefix=True)
            self._read = start
            self.tokens_read += sum(len(branch.tokens) for branch in branches)
            yield from self._network.feed_branches(branches, len(start))

    def resume(self, stable: list[int]) -> None:
        """Takes a start that many prompts share from disk, as far as it is there, and leaves it there whole."""
        start = stable[: len(stable) // PAGE_TOKENS * PAGE_TOKENS]
        with self._lock:
            if not (pages := self._network.pages) or len(stable) > self.window or self._read[: len(start)] == start:
                return
            known, self._read = _shared_length(self._read, start), []
            self._read = start[: (covered := restore(pages, start, known))]
            if covered < len(start):
                self._logits(start, reuse_prefix=True)
                save(pages, start, known // PAGE_TOKENS * PAGE_TOKENS)

    def _guess(self, tokens: list[int], matcher: LLMatcher | None) -> list[int]:
        if not self._network.reads_ahead:
            return []
        guess = guess_next(tokens)
        return guess[: matcher.validate_tokens(guess)] if matcher else guess

    def _logits(self, tokens: list[int], reuse_prefix: bool, last: int = 1) -> Logits:
        """The lock covers one step only, so a stream that is left unfinished blocks nobody."""
        with self._lock:
            kept = _shared_length(self._read, tokens[:-last]) if reuse_prefix else 0
            self._read = []  # unknown, should the next line be interrupted
            logits = self._network.feed(tokens[kept:], kept, last)
            self.tokens_read += len(tokens) - kept
            self._read = list(tokens)
            return logits

    def _scores(self, logits: Logits, matcher: LLMatcher | None) -> Logits:
        logits = logits[: self._vocabulary.vocab_size]
        if matcher:
            allowed = np.frombuffer(matcher.compute_logit_bias(), dtype=np.uint8)[: len(logits)]
            logits = np.where(allowed, logits, np.float32(-np.inf))
        shifted = logits - logits.max()
        scores: Logits = shifted - np.log(np.exp(shifted).sum())
        return scores

    def _described(self, token: int, scores: Logits) -> Token:
        others = self._likeliest(scores, _ALTERNATIVES)
        return Token(self._vocabulary.decode_bytes([token]), float(scores[token]), others)

    def _likeliest(self, scores: Logits, count: int) -> list[tuple[bytes, float]]:
        best = sorted(np.argpartition(-scores, count)[:count].tolist(), key=lambda each: -scores[each])
        return [(self._vocabulary.decode_bytes([each]), float(scores[each])) for each in best if scores[each] > -np.inf]


def _shared_length(*texts: list[int]) -> int:
    return sum(1 for _ in takewhile(lambda tokens: len(set(tokens)) == 1, zip(*texts, strict=False)))


_LOADING = threading.Lock()
_loaded = cache(Decoder)


def decoder_for(model: str) -> Decoder:
    with _LOADING:
        return _loaded(model)
