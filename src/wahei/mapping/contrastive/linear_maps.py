"""The two linear maps of a static space as trainable PyTorch tensors."""

import numpy as np
import torch

from wahei.mapping.inputs import MappingInputs
from wahei.mapping.solvers import ProjectionMatrices
from wahei.utils.devices import get_torch_device

MIN_NORM = 1e-9
_MAX_GRADIENT_NORM = 0.15


class TrainableMaps:
    """The source and target `vectors` of `inputs`, and `weights` initialized from `initial_matrices`."""

    def __init__(self, inputs: MappingInputs, initial_matrices: ProjectionMatrices) -> None:
        device = get_torch_device(inputs.device)
        self.vectors = [torch.as_tensor(side, device=device) for side in (inputs.x, inputs.z)]
        self.weights = [
            torch.tensor(matrix, device=device, requires_grad=True) for matrix in initial_matrices
        ]

    def project_vectors(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the mapped source and target vectors, normalized to unit length."""
        mapped = [vectors @ weight for vectors, weight in zip(self.vectors, self.weights, strict=True)]
        norms = [side.norm(dim=1, keepdim=True) for side in mapped]
        source, target = (side / norm.clamp(min=MIN_NORM) for side, norm in zip(mapped, norms, strict=True))
        return source, target

    def apply_sgd_step(self, loss: torch.Tensor, learning_rate: float) -> None:
        """Update the weights by one SGD step on `loss` at `learning_rate`, with gradient norm clipping."""
        gradients = torch.autograd.grad(loss, self.weights)
        norm = float(torch.stack([gradient.norm() for gradient in gradients]).norm())
        with torch.no_grad():
            for weight, gradient in zip(self.weights, gradients, strict=True):
                weight -= learning_rate * _MAX_GRADIENT_NORM / max(norm, _MAX_GRADIENT_NORM) * gradient

    def to_matrices(self) -> ProjectionMatrices:
        """Return the weights as NumPy matrices."""
        return ProjectionMatrices(*map(to_numpy, self.weights))


def to_numpy(tensor: torch.Tensor) -> np.ndarray:
    """Return `tensor` as a NumPy array, copied from its device if necessary."""
    return tensor.detach().cpu().numpy()
