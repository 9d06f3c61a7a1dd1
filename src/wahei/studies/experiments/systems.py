"""Chapter 5's systems: a tuned static space, a tuned encoder, and their fusion."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from wahei.lm.settings import EncoderSettings
from wahei.mapping.contrastive.settings import MaceSettings, TuneSettings
from wahei.studies.context import NonEmpty, StudyContext
from wahei.studies.execution.task import CachedTask, Task
from wahei.studies.tasks import encoding
from wahei.utils.settings import Fraction, Positive, Settings

LI = "Li et al."


class FusionSettings(Settings, frozen=True, kw_only=True):
    """The settings of a system's static part, its encoder, and their fusion."""

    encoder: EncoderSettings | None = None  # without one, each system is its static part
    mace: MaceSettings = MaceSettings()
    tune: TuneSettings = TuneSettings()
    weight: Fraction = 0.3  # the encoder's, in fusion

    def create_li_system(self, context: StudyContext, run: int = 0) -> System:
        """Return the system with the translation loss alone, for `run` on the data of `context`."""
        return System(context, self, run).with_settings({"beta1": 0.0}, {"beta2": 0.0})


class SystemSettings(FusionSettings, frozen=True, kw_only=True):
    """The settings of a study that compares MACE systems with Li et al."""

    edits: NonEmpty[Positive]
    positives: NonEmpty[Literal["single", "multiple"]]
    runs: Positive = 1

    def create_mace_systems(self, context: StudyContext, run: int = 0) -> dict[str, System]:
        """Return one system per combination of `edits` and `positives`, by name, for `run` on `context`."""
        losses = (
            {"edit": edit, "positives": positives} for edit, positives in product(self.edits, self.positives)
        )
        return {
            "MACE {positives}, edit {edit}".format(**loss): System(context, self, run).with_settings(
                loss, loss
            )
            for loss in losses
        }

    def create_spaces(self, context: StudyContext, run: int = 0) -> dict[str, Task]:
        """Return the fused spaces of Li et al. and of each MACE system, by name, for `run` on `context`."""
        return {
            name: system.create_fused_space()
            for name, system in (
                {LI: self.create_li_system(context, run)} | self.create_mace_systems(context, run)
            ).items()
        }


@dataclass(frozen=True)
class System:
    """One run of one system, whose methods create the tasks of its parts."""

    context: StudyContext
    settings: FusionSettings
    run: int

    def with_settings(
        self, mace: dict[str, Any] | None = None, tune: dict[str, Any] | None = None, **overrides: Any
    ) -> System:
        """Return a copy with `overrides` applied to the settings, and `mace` and `tune` to those groups."""
        settings = self.settings
        losses = {"mace": replace(settings.mace, **mace or {}), "tune": replace(settings.tune, **tune or {})}
        return System(self.context, replace(settings, **losses, **overrides), self.run)

    def create_static_space(self) -> Task:
        """Return the task that tunes the static space."""
        mace = msgspec.to_builtins(self.settings.mace)  # so that `parse_settings` validates it
        return self.context.create_mapping_task(
            "mace", mace=mace, random_seed=self.context.random_seed + self.run
        )

    def create_encoder_space(self) -> Task:
        """Return the task that builds a space from the tuned encoder."""
        return Task(encoding.to_space, self._create_encoder_vectors())

    def create_fused_space(self) -> Task:
        """Return the task that fuses the static and encoder spaces, or the static task without an encoder."""
        if not self.settings.encoder:
            return self.create_static_space()
        return Task(
            encoding.fuse_with_encoder,
            self.create_static_space(),
            self._create_encoder_vectors(),
            self.settings.weight,
        )

    def without_tuning(self) -> System:
        """Return a copy with zero training epochs for both the static space and the encoder."""
        return self.with_settings({"epochs": 0, "beta1": 0.0}, {"epochs": 0, "beta2": 0.0})

    def _create_encoder_vectors(self) -> CachedTask:
        assert self.settings.encoder
        tune = self.context.apply_runtime_settings(self.settings.tune, self.run)
        return CachedTask(
            encoding.encode_with_tuned,
            self.create_static_space(),
            self.context.apply_runtime_settings(self.settings.encoder),
            tune,
        )
