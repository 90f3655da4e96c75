"""A model's tokens as llguidance needs them: the bytes of each."""

from collections.abc import Sequence

from llguidance import LLTokenizer, TokenizerWrapper
from tokenizers import Tokenizer
from tokenizers.decoders import ByteLevel

# GPT-2's alphabet: a printable byte stands for itself, and the others take the characters from 256 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_BYTE_OF = dict(enumerate((byte for byte in range(256) if byte not in _PRINTABLE), start=256))


def vocabulary_of(tokenizer: Tokenizer, end_tokens: list[int]) -> LLTokenizer:
    if not isinstance(tokenizer.decoder, ByteLevel):
        return LLTokenizer(tokenizer.to_str(), eos_token=end_tokens)
    return LLTokenizer(TokenizerWrapper(_ByteLevelTokens(tokenizer, end_tokens)), eos_token=end_tokens)


class _ByteLevelTokens:
    """What `TokenizerWrapper` asks for.

    Given the tokenizer's JSON, llguidance would load a second copy. It would also take every added token in angle
    brackets for a control token, and then fail on a grammar that spells `<tool_call>` or `<code>`.
    """

    def __init__(self, tokenizer: Tokenizer, end_tokens: Sequence[int]) -> None:
        self._tokenizer, added = tokenizer, tokenizer.get_added_tokens_decoder()
        self.bos_token_id, self.eos_token_id = None, end_tokens[0]
        self.special_token_ids = [token for token, each in added.items() if each.special]
        self.tokens = [
            added[token].content.encode() if token in added else _bytes_of(tokenizer.id_to_token(token) or "")
            for token in range(max([tokenizer.get_vocab_size(), *(token + 1 for token in added)]))
        ]
        self._single_bytes = {data[0]: token for token, data in enumerate(self.tokens) if len(data) == 1}

    def __call__(self, data: bytes) -> list[int]:
        """Tokens for exactly these bytes, even if they spell a control token or the tokenizer would normalise them."""
        tokens: list[int] = self._tokenizer.encode(data.decode(), add_special_tokens=False).ids
        if b"".join(self.tokens[token] for token in tokens) == data and set(tokens).isdisjoint(self.special_token_ids):
            return tokens
        return [self._single_bytes[byte] for byte in data if byte in self._single_bytes]


def _bytes_of(token: str) -> bytes:
    return token.translate(_BYTE_OF).encode("latin-1", errors="replace")
