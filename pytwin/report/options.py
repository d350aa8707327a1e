"""The options of conf/report.conf."""

from dataclasses import dataclass
from typing import Literal

from pytwin.errors import InputError


@dataclass(frozen=True)
class ReportOptions:
    layout: Literal["default", "icassp2013", "interspeech2013"]
    confidence: float
    bootstrap_replicates: int
    significance_level: float
    examples: int
    example_snr: float
    confusions: int

    def __post_init__(self) -> None:
        if not (0 < self.confidence < 1 and 0 < self.significance_level < 1):
            raise InputError("--confidence and --significance-level must lie between 0 and 1")
        if self.bootstrap_replicates < 1 or min(self.examples, self.confusions) < 0:
            raise InputError("--bootstrap-replicates must be positive, and no count negative")
