"""Fine-tuning of an encoder's top layers, with the outputs of the frozen layers cached."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import torch

from wahei.lm.encoders.word_encoder import WordEncoder
from wahei.lm.loading import LanguageModel, check_memory
from wahei.lm.settings import Pooling
from wahei.lm.tokenization import Tokens, batch_by_length
from wahei.utils.errors import WaheiError
from wahei.utils.logging import track_progress


class _StopForwardError(Exception):
    """Aborts a forward pass at the first trained layer."""


class TopLayersEncoder(WordEncoder):
    """A word encoder that trains only the last `top_layers` layers of `model`."""

    def __init__(self, model: LanguageModel, pooling: Pooling, top_layers: int) -> None:
        super().__init__(model, pooling)
        layers = _find_layers(model)
        if top_layers > len(layers):
            raise WaheiError(f"`top_layers` must be at most {len(layers)} for {model.name}, got {top_layers}")
        self.trained_layer_count = top_layers
        self._frozen_layers, self._first_trained_layer = layers[:-top_layers], layers[-top_layers]
        model.network.requires_grad_(False)
        layers[-top_layers:].requires_grad_(True)
        self._cached_inputs: dict[Tokens, torch.Tensor] = {}  # of the first trained layer
        self._outputs_by_length: dict[tuple[int, int], Any] = {}
        if not self._is_equivalent_to_network():
            raise _create_partition_error(model)

    def cache_frozen_states(self, words: Sequence[Tokens]) -> None:
        """Cache the output of the frozen layers for `words`."""
        uncached = [
            word
            for word in dict.fromkeys(word[: self.max_length] for word in words)
            if word not in self._cached_inputs
        ]
        network = self.model.network
        token_count = sum(len(self.prefix_ids + word + self.suffix_ids) for word in uncached)
        byte_count = token_count * network.config.hidden_size * network.dtype.itemsize
        check_memory(f"caching the states of {len(uncached):,} words", byte_count, network.device)
        with torch.no_grad(), self.model.autocast():
            for indices in track_progress(
                list(batch_by_length(uncached, self.batch_tokens)), "frozen layers"
            ):
                batch = [uncached[index] for index in indices]
                self._cached_inputs.update(zip(batch, self._run_frozen_layers(batch), strict=True))

    def compute_states(self, texts: Sequence[Tokens]) -> torch.Tensor:
        """Return the last hidden states of the equal-length `texts`, using cached frozen outputs."""
        computed_inputs = {}
        if uncached := [text for text in texts if text not in self._cached_inputs]:
            computed_inputs = dict(zip(uncached, self._run_frozen_layers(uncached), strict=True))
        inputs = torch.stack(
            [
                computed_inputs[text] if text in computed_inputs else self._cached_inputs[text]
                for text in texts
            ]
        )
        # The network runs on one placeholder text, which provides the masks and positions for this length.
        with (
            self._skip_frozen_layers(len(texts[0])),
            self._first_trained_layer.register_forward_pre_hook(
                lambda _, arguments: (inputs, *arguments[1:])
            ),
        ):
            return super().compute_states(texts[:1])

    @torch.no_grad()
    def _is_equivalent_to_network(self) -> bool:
        """Return whether the cached forward pass equals the full one on two sample texts.

        They differ if the layers receive per-text inputs besides the hidden states.
        """
        texts = [(5, 6), (7, 8)]
        try:
            return torch.allclose(
                self.compute_states(texts), super().compute_states(texts), atol=1e-3, rtol=1e-3
            )
        except RuntimeError, IndexError, TypeError:
            return False
        finally:
            self._outputs_by_length.clear()

    def _run_frozen_layers(self, texts: Sequence[Tokens]) -> torch.Tensor:
        layer_inputs = []

        def capture_input(_: torch.nn.Module, arguments: tuple[Any, ...]) -> None:
            layer_inputs.append(arguments[0])
            raise _StopForwardError

        with self._first_trained_layer.register_forward_pre_hook(capture_input), suppress(_StopForwardError):
            super().compute_states(texts)
        return layer_inputs[0]

    @contextmanager
    def _skip_frozen_layers(self, length: int) -> Iterator[None]:
        """Memoize the output of each frozen layer by the sequence `length` within the context.

        The layers cannot be removed, because in T5 they return the position bias.
        """

        def memoize_forward(index: int, forward: Callable[..., Any]) -> Callable[..., Any]:
            def get_output(*arguments: Any, **keywords: Any) -> Any:
                if (index, length) not in self._outputs_by_length:
                    self._outputs_by_length[index, length] = forward(*arguments, **keywords)
                return self._outputs_by_length[index, length]

            return get_output

        for index, layer in enumerate(self._frozen_layers):
            layer.forward = memoize_forward(index, layer.forward)
        try:
            yield
        finally:
            for layer in self._frozen_layers:
                del layer.forward


def _find_layers(model: LanguageModel) -> Any:
    layer_count = model.network.config.num_hidden_layers
    for module in model.network.modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == layer_count:
            return module
    raise _create_partition_error(model)


def _create_partition_error(model: LanguageModel) -> WaheiError:
    return WaheiError(f"`top_layers` must be unset for {model.name}: its layers cannot be trained separately")
