from dataclasses import dataclass

from nucleate import _native
from nucleate._parameters import settings_from, whole_number


@dataclass(frozen=True)
class SelfTestResult:
    device: str
    checks: int
    failures: list[str]
    """Empty if the device is right."""


def selftest(device: str = "auto", n_problems: int = 200) -> SelfTestResult:
    """Run every algorithm on hard inputs, and compare the bytes with the reference's."""
    settings = settings_from(device, None, None)
    return SelfTestResult(*_native.selftest(whole_number("n_problems", n_problems), settings))
