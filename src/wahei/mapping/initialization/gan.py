"""Adversarial training of a near-orthogonal map against a discriminator."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn

from wahei.utils.arrays import Floats

_BATCH_SIZE = 128
_LABEL_SMOOTHING = 0.1
_NEGATIVE_SLOPE = 0.2
_DISCRIMINATOR_LEARNING_RATE = 3e-3
_MAP_LEARNING_RATE = 0.1
_MOVING_AVERAGE_WEIGHT = 0.01


class AdversarialTrainer:
    """Trains a map from `x` to `z`, initialized to `rotation`, against a multilayer perceptron."""

    def __init__(
        self,
        x: Floats,
        z: Floats,
        rotation: Floats,
        hidden_sizes: tuple[int, ...],
        discriminator_steps: int,
        rng: np.random.Generator,
        device: torch.device,
    ) -> None:
        # The discriminator converges fastest on inputs of unit variance.
        self._x, self._z = (torch.tensor(vectors, device=device) * x.shape[1] ** 0.5 for vectors in (x, z))
        self._map = torch.tensor(rotation, device=device, requires_grad=True)
        self._average_map = self._map.detach().clone()
        self._rng = rng
        self._discriminator_steps = discriminator_steps
        with torch.random.fork_rng([]):
            torch.manual_seed(int(rng.integers(1 << 31)))
            widths = pairwise((x.shape[1], *hidden_sizes))
            layers = [
                layer for shape in widths for layer in (nn.Linear(*shape), nn.LeakyReLU(_NEGATIVE_SLOPE))
            ]
            self._discriminator = nn.Sequential(*layers, nn.Linear(hidden_sizes[-1], 1)).to(device)
        self._optimizer = torch.optim.Adam(
            self._discriminator.parameters(), _DISCRIMINATOR_LEARNING_RATE, betas=(0.5, 0.99), fused=True
        )
        self._target_labels = torch.full((_BATCH_SIZE, 1), _LABEL_SMOOTHING, device=device)
        self._true_labels = torch.cat([1 - self._target_labels, self._target_labels])

    def run_steps(self, step_count: int) -> Floats:
        """Train for `step_count` steps, and return the exponential moving average of the map."""
        for _ in range(step_count):
            for _ in range(self._discriminator_steps):
                self._train_discriminator()
            self._train_map()
        return self._average_map.cpu().numpy()

    def _train_discriminator(self) -> None:
        batch = torch.cat([self._sample_batch(self._x) @ self._map.detach(), self._sample_batch(self._z)])
        self._optimizer.zero_grad()
        self._compute_loss(batch, self._true_labels).backward()
        self._optimizer.step()

    def _train_map(self) -> None:
        w = self._map
        (gradient,) = torch.autograd.grad(
            self._compute_loss(self._sample_batch(self._x) @ w, self._target_labels), w
        )
        with torch.no_grad():
            w -= _MAP_LEARNING_RATE * (gradient - w @ gradient.T @ w)  # the gradient's tangent component
            w.copy_(1.5 * w - 0.5 * w @ w.T @ w)  # one orthogonalization step
            self._average_map.lerp_(w, _MOVING_AVERAGE_WEIGHT)

    def _compute_loss(self, batch: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return nn.functional.binary_cross_entropy_with_logits(self._discriminator(batch), labels)

    def _sample_batch(self, vectors: torch.Tensor) -> torch.Tensor:
        return vectors[torch.from_numpy(self._rng.integers(len(vectors), size=_BATCH_SIZE))]
